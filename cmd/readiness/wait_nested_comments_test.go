package main

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestAValueMayStartWithAComment(t *testing.T) {
	for _, comment := range []string{"# keys\n", "// keys\r\n\r\n", "/* { */ ", "\n# a\n# b\n"} {
		for _, text := range []string{`{ "X-Key" = "v" }`, `{"X-Key": "v"}`, `X-Key = "v"`} {
			value, err := parseNested(comment + text)
			testenv.NoError(t, err)
			testenv.Equal(t, value.GetAttr("X-Key").AsString(), "v")
		}
		_, err := parseNested(comment)
		testenv.Contains(t, fmt.Sprint(err), "it is empty")
	}
}
