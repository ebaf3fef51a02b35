package config

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/zclconf/go-cty/cty"
)

// Checksum tells apart objects that differ in their target or in what they expect. It leaves out secret arguments, and is too
// short to give away a secret in another.
func Checksum(arguments []Argument, object cty.Value) string {
	sum := sha256.New()
	describe(sum, arguments, object)
	return fmt.Sprintf("%x", sum.Sum(nil)[:2])
}

func describe(to io.Writer, arguments []Argument, value cty.Value) {
	switch {
	case !value.IsKnown() || value.IsNull():
	case arguments == nil || !value.CanIterateElements():
		_, _ = io.WriteString(to, value.GoString())
	case value.Type().IsObjectType() || value.Type().IsMapType():
		fields := value.AsValueMap()
		for _, a := range arguments {
			field, given := fields[a.Name]
			if !given || !field.IsKnown() || isEmpty(field) || a.IsSensitive || a.IsHowToWait() {
				continue
			}
			var nested []Argument
			if a.Nesting != NotNested {
				nested = a.Fields()
			}
			_, _ = io.WriteString(to, a.Name+"=")
			describe(to, nested, field)
		}
		_, _ = io.WriteString(to, ";")
	default:
		for _, block := range value.AsValueSlice() {
			describe(to, arguments, block)
		}
	}
}
