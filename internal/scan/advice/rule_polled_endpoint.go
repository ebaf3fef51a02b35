package advice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var polledEndpointRule = rule{
	id:     "polled-endpoint",
	cause:  "a URL, port or name is polled",
	advice: Replace,
	reason: "The endpoint gate asks the same question with no shell, and holds through flapping.",
	applies: func(e *evidence) bool {
		if e.script == nil || !e.script.polls {
			return false
		}
		if loop := e.script.checkedLoop(); loop != nil {
			return fetchesURL.MatchString(strings.Join(loop.check, "\n"))
		}
		// In a whole file, a request and a loop may have nothing to do with each other.
		return !e.script.inFile && fetchesURL.MatchString(e.script.text) &&
			!sendsData.MatchString(e.script.text) && !downloads(e.script.text)
	},
	propose: proposePolledEndpoint,
}

var fetchesURL = regexp.MustCompile(`(?i)\b(curl|wget|invoke-webrequest|invoke-restmethod|nc|wait-for-it|` +
	`test-netconnection|nslookup|dig)\b`)

var sendsData = regexp.MustCompile(`(?i)(-X|--request|--?Method)[\s=]*["']?(POST|PUT|PATCH|DELETE)|` +
	`--(data|json|form|upload-file|post-)|(?-i:\bcurl\s(.*\s)?-[dFT]\s)`)

var savesReply = regexp.MustCompile(`\b(?:curl|wget)\s(?:.*\s)?(?:-[a-zA-Z]*[oO]|--output)[ =]+(\S+)`)

func downloads(text string) bool {
	return slices.ContainsFunc(savesReply.FindAllStringSubmatch(text, -1), func(found []string) bool {
		return !slices.Contains([]string{"/dev/null", "-", "nul"}, strings.ToLower(unquote(found[1])))
	})
}

// polledURL takes only what stays a plain string in HCL, and simple references.
var polledURL = regexp.MustCompile(`https?://([\w.:/?=&~-]|\$\{[a-zA-Z_][\w.]*\})+`)

func proposePolledEndpoint(d *draft) string {
	address := ""
	if loop := d.script.checkedLoop(); loop != nil {
		if found := loop.url(); found != "" && !literalSecret.MatchString(found) {
			address = d.quote(loop.exec, found)
		}
	} else if found := polledURL.FindString(d.script.text); found != "" && !literalSecret.MatchString(found) {
		address = `"` + strings.ReplaceAll(found, "${self.", "${"+d.Address+".") + `"`
	}
	d.add("http = [{ url = %s }]", d.orPlaceholder(address, "the URL, or a tcp or dns check in its place"))
	d.missing = append(d.missing, "whatever else the script tests in the reply")
	return "endpoint_gate"
}

var positional = regexp.MustCompile(`^\$\{?(\d)\}?`)

// url is what the check fetches, or empty if only the shell knows.
func (l *shellLoop) url() string {
	for _, words := range commandsIn(strings.Join(l.check, "; ")) {
		if words[0] != "curl" && words[0] != "wget" {
			continue
		}
		for i, word := range words {
			word = unquote(word)
			if found := positional.FindStringSubmatch(word); found != nil {
				if at, _ := strconv.Atoi(found[1]); at > 0 && at <= len(l.arguments) { // It is one digit.
					word = unquote(l.arguments[at-1]) + word[len(found[0]):]
				}
			}
			// A value of Terraform's may also be that of an option.
			isLastValue := i == len(words)-1 && strings.HasPrefix(word, "\uE000") && !takesValue.MatchString(words[i-1])
			if (strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://") || isLastValue) &&
				!strings.Contains(word, "$") {
				return word
			}
		}
	}
	return ""
}

var takesValue = regexp.MustCompile(`^-[Hmux]$|^--(header|max-time|user|proxy|cacert|connect-timeout)$`)
