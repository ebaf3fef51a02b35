package provider

import (
	"net/http"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"golang.org/x/net/http/httpguts"

	"terraform-provider-readiness/internal/wait"
)

// Arguments that several resources use to shape a request or to read a reply.

func statesAttribute(about string) schema.Attribute {
	return optionalObject("Words match without regard to case or surrounding space. A word in no list is pending. "+about, attributes{
		"ready":   optionalList("Words that open the gate."),
		"failed":  optionalList("Words that end the wait with an error."),
		"pending": optionalList("Words to keep waiting on."),
	})
}

func readStates(config arg) wait.States {
	states, listOf := wait.States{}, map[string]string{}
	for _, list := range sortedKeys(verdicts) {
		for _, item := range config.field(list).items() {
			word := wait.Word(parse(item, filled))
			if word == "" {
				continue
			}
			if other, listed := listOf[word]; listed && other != list {
				item.refuse("%q is in %s too. Keep it in one list", item.text(), other)
			}
			states[word], listOf[word] = verdicts[list], list
		}
	}
	return states
}

// readHeaders never quotes a value, which may be a secret.
func readHeaders(config arg) http.Header {
	header := http.Header{}
	for name, entry := range config.entries() {
		value := strings.TrimSpace(entry.text())
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			entry.refuse("a header's name may not be empty, or hold spaces or colons")
		case !httpguts.ValidHeaderFieldValue(value):
			entry.refuse("its value holds a line break or another control character")
		case header.Values(name) != nil:
			entry.refuse("it is given twice, in different letter case. Keep one")
		}
		header.Set(name, value)
	}
	return header
}

// readPublicHeaders is for an argument that is saved in state.
func readPublicHeaders(config arg, advice string) http.Header {
	header := readHeaders(config)
	if header["Authorization"] != nil {
		config.caution("A credential will be saved in state", config.path.String()+" holds an Authorization header. "+advice)
	}
	return header
}
