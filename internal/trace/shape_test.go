package trace

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/testenv"
)

func TestAShapeHasKeysAndTypesOnly(t *testing.T) {
	var wide []string
	for i := range 30 {
		wide = append(wide, fmt.Sprintf(`"a_very_long_name_for_the_field_number_%d":1`, i))
	}
	for body, want := range map[string]string{
		"": "", "OK": "text", `"word"`: "string", "<html>secret</html>": "html", `{"cut`: "text",
		`<Error><Code a="secret">secret</Code><Code/></Error>`:      "xml: Error Code",
		`{"a@example.com":1,"b@example.com":2,"@odata.id":""}`:      "{@odata.id: string, *: number}",
		`{"b":null,"a":[],"c":[[{"d":1.5}]]}`:                       "{a: [], b: null, c: [[{d: number}]]}",
		`{"a":{` + strings.Join(wide, ",") + `},"state":"x"}`:       "{a: object, state: string}",
		strings.Repeat(`{"a":`, 99) + "1" + strings.Repeat("}", 99): "{a: {a: {a: {a: {a: {a: object}}}}}}",
	} {
		testenv.Equal(t, shapeOf(httpcall.Reply{Body: []byte(body)}), want)
	}
}
