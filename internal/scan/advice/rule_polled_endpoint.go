package advice

import (
	"regexp"
	"strings"
)

var polledEndpointRule = rule{
	id:     "polled-endpoint",
	cause:  "a URL, port or name is polled",
	advice: Replace,
	reason: "The endpoint gate asks the same question with no shell, and holds through flapping.",
	applies: func(e *evidence) bool {
		return e.script != nil && e.script.polls &&
			fetchesURL.MatchString(e.script.text) && !sendsData.MatchString(e.script.text)
	},
	propose: proposePolledEndpoint,
}

var fetchesURL = regexp.MustCompile(`(?i)\b(curl|wget|invoke-webrequest|invoke-restmethod|nc|wait-for-it|` +
	`test-netconnection|nslookup|dig)\b`)

var sendsData = regexp.MustCompile(`(?i)-X\s*(POST|PUT|PATCH|DELETE)|--data|\s-d\s|-Method\s+(POST|PUT|PATCH|DELETE)`)

// polledURL takes only what stays a plain string in HCL, and simple references.
var polledURL = regexp.MustCompile(`https?://([\w.:/?=&~-]|\$\{[a-zA-Z_][\w.]*\})+`)

func proposePolledEndpoint(d *draft) string {
	address := ""
	if found := polledURL.FindString(d.script.text); found != "" {
		address = `"` + strings.ReplaceAll(found, "${self.", "${"+d.Address+".") + `"`
	}
	d.add("http = [{ url = %s }]", d.orPlaceholder(address, "the URL, or a tcp or dns check in its place"))
	d.missing = append(d.missing, "whatever else the script tests in the reply")
	return "endpoint_gate"
}
