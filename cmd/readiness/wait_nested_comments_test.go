package main

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestAValueMayStartWithAComment(t *testing.T) {
	for _, comment := range []string{"# keys\n", "// keys\r\n\r\n", "# keys\r", "/* { */ ", "\n# a\n# b\n"} {
		for _, text := range []string{`{ "X-Key" = "v" }`, `{"X-Key": "v"}`, `X-Key = "v"`} {
			value, err := parseNested(comment + text)
			testenv.NoError(t, err)
			testenv.Equal(t, value.GetAttr("X-Key").AsString(), "v")
		}
		_, err := parseNested(comment)
		testenv.Contains(t, fmt.Sprint(err), "it is empty")
	}
}

func TestAnyLineEndPartsTheKeys(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		value, err := parseNested(`A = "a" # first` + end + `B = "b\r"` + end + `C = "c"`)
		testenv.NoError(t, err)
		testenv.Equal(t, value.LengthInt(), 3)
		testenv.Equal(t, value.GetAttr("B").AsString(), "b\r")
	}
}
