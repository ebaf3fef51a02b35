package advice

import (
	"regexp"
	"strings"
)

var polledRegistrationRule = rule{
	id:     "polled-registration",
	cause:  "an Azure provider or feature registration",
	advice: Replace,
	reason: "A preset polls the same state, with a timeout and an error that names the cause. " +
		"Keep any command that registers.",
	applies: func(e *evidence) bool {
		return e.script != nil && e.script.polls && awaitsProvider.MatchString(e.script.text)
	},
	propose: proposeRegistration,
}

var awaitsProvider = regexp.MustCompile(`(?i)\baz\s+(feature|provider)\s+(show|list)`)

func proposeRegistration(d *draft) string {
	row := providerRegistration
	if strings.Contains(strings.ToLower(d.script.text), "feature") {
		row = featureRegistration
	}
	d.add("resource_id = %s\napi_version = %q\npreset = %q",
		d.orPlaceholder("", row.watches), row.apiVersion, row.preset)
	return "lro_wait"
}
