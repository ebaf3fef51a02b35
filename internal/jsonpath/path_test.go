package jsonpath_test

import (
	"testing"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/testenv"
)

func TestPaths(t *testing.T) {
	document, err := jsonpath.Decode([]byte(`{"big":9007199254740993,"n":2.50,"huge":1e999,"long":1234567890123456,"list":[{"s":"a"},{}]}`))
	testenv.NoError(t, err)
	for path, want := range map[string]string{
		"big": "9007199254740993", "huge": "1e999", "n > `2`": "true", "long > `2`": "true", "map(&s, list)": `["a",null]`,
	} {
		value, err := jsonpath.MustParse(path).Find(document)
		testenv.NoError(t, err)
		testenv.Equal(t, jsonpath.Text(value), want)
	}
	seen, _ := jsonpath.MustParse("length(absent)").Judge(jsonpath.NewDocument([]byte("{}")), nil)
	testenv.Equal(t, seen.State, "length(absent) cannot be evaluated on this reply")
}

func TestASortDoesNotReorderTheNextPathsDocument(t *testing.T) {
	document := jsonpath.NewDocument([]byte(`[{"n":2},{"n":1}]`))
	for _, c := range [][2]string{{"[0].n", "2"}, {"sort_by(@, &n)[0].n", "1"}, {"[0].n", "2"}} {
		value, err := document.Find(jsonpath.MustParse(c[0]))
		testenv.NoError(t, err)
		testenv.Equal(t, jsonpath.Text(value), c[1])
	}
}
