package endpoint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

var hostAndPort = regexp.MustCompile(`^[^/]+:\d+$`)

// addAddresses adds a check for each address. An error counts them, since a misplaced word may be part of a secret.
func addAddresses(words []string, arguments map[string]cty.Value) error {
	for i, word := range words {
		kind, key, value := "http", "url", word
		if hostAndPort.MatchString(word) {
			word = "tcp://" + word
		}
		switch scheme, rest, _ := strings.Cut(word, "://"); strings.ToLower(scheme) {
		case "http", "https":
		case "tcp":
			kind, key, value = "tcp", "address", strings.TrimSuffix(rest, "/")
			if strings.ContainsAny(value, "@/?") {
				return fmt.Errorf("address %d must have only a host and a port, as in tcp://host:5432", i+1)
			}
		default:
			return fmt.Errorf("address %d must start with https://, http:// or tcp://, or be a host and a port, as in db:5432", i+1)
		}
		var entries []cty.Value
		if given, has := arguments[kind]; has {
			entries = given.AsValueSlice()
		}
		arguments[kind] = cty.TupleVal(append(entries, cty.ObjectVal(map[string]cty.Value{key: cty.StringVal(value)})))
	}
	return nil
}
