package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"terraform-provider-readiness/internal/message"
)

var (
	switchWords = []string{"true", "1", "yes", "y", "on", "*"}
	// gateAddress captures the type in a Terraform address.
	gateAddress = regexp.MustCompile(`(?:^|\.)(readiness_\w+)\.`)
)

// skipMistake warns of an entry that seems meant for this gate, which it does not name. No more can be said of any other entry,
// since a provider never sees all the gates, and any text can be the name of one.
func (c *Config) skipMistake(env *Environment) message.Warning {
	if c.MustRun() {
		return message.Warning{}
	}
	for _, entry := range skipEntries() {
		if mistake := c.mistakeIn(strings.ToLower(entry)); mistake != "" {
			return message.Warning{Summary: skipVariable + " did not skip " + c.label(), Detail: message.Join(mistake,
				message.Format("To skip this gate, use %s.", c.skipValue(env, append(c.targets(), "")[0])))}
		}
	}
	return message.Warning{}
}

func (c *Config) mistakeIn(entry string) message.Text {
	kind, _, _ := strings.Cut(entry, ":")
	address := gateAddress.FindStringSubmatch(entry)
	switch {
	case slices.Contains(switchWords, entry):
		return message.Format("It has %q, but is no switch. The value for every gate is all.", entry)
	case address != nil && c.hasType(address[1]) && !gateAddress.MatchString(c.name.Get()):
		return message.Format("It has the address %s, but Terraform does not tell a gate its address. That skips only a gate "+
			"with the same text in ${name}.", entry)
	case !c.hasType(kind) && slices.ContainsFunc(c.typeNames(), func(name string) bool { return misspells(kind, name) }):
		return message.Format("It has %q, which is no type of gate. This one's is %s.", kind, c.Definition.Name)
	}
	return ""
}

// misspells allows two slips, or one in a short name. A word with a dot is a host or an address.
func misspells(word, name string) bool {
	return !strings.Contains(word, ".") && levenshtein.Distance(word, name, nil) <= min(len(name)/4, 2)
}
