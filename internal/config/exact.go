package config

import (
	"reflect"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

var exactType = cty.CapsuleWithOps("string", reflect.TypeFor[string](), &cty.CapsuleOps{
	GoString: func(text any) string { return strconv.Quote(*text.(*string)) },
})

// Exact is a string argument that keeps its bytes. cty.StringVal normalizes Unicode, which makes another name of a file's name.
func Exact(text string) cty.Value { return cty.CapsuleVal(exactType, &text) }

func textOf(raw cty.Value) string {
	if raw.Type() == exactType {
		return *raw.EncapsulatedValue().(*string)
	}
	return raw.AsString()
}
