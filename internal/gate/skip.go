package gate

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/usertext"
)

const skipVariable = "READINESS_SKIP"

// targets lists the spec's, without repeats and without those that are unknown or invalid.
func (c *Config) targets() []string {
	return slices.DeleteFunc(config.Distinct(c.Spec.Targets()), func(target string) bool { return target == "" })
}

// skippedBy is the entry of READINESS_SKIP that names the gate, if one does.
func (c *Config) skippedBy() string {
	if c.MustRun() {
		return ""
	}
	for _, entry := range skipEntries() {
		if c.isNamedBy(entry) || c.isNamedBy(strings.TrimSuffix(entry, c.checksum())) {
			return entry
		}
	}
	return ""
}

func skipEntries() (entries []string) {
	for entry := range strings.SplitSeq(os.Getenv(skipVariable), ",") {
		if entry = usertext.Trim(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (c *Config) isNamedBy(entry string) bool {
	kind, target, _ := strings.Cut(entry, ":")
	return strings.EqualFold(entry, "all") || c.hasName(entry) || c.hasType(entry) || c.hasTarget(entry) ||
		(c.hasType(kind) && c.hasTarget(target))
}

func (c *Config) hasName(entry string) bool {
	name := c.name.Get()
	return name != "" && (strings.EqualFold(entry, name) || strings.EqualFold(entry, escapeEntry(name)))
}

// typeNames has the name in Terraform, with and without its prefix, and that of the subcommand.
func (c *Config) typeNames() []string {
	d := c.Definition
	if d.Subcommand == nil {
		return []string{d.Type(), d.Name}
	}
	return []string{d.Type(), d.Name, strings.Fields(d.Subcommand.Use)[0]}
}

func (c *Config) hasType(name string) bool {
	return slices.Contains(c.typeNames(), strings.ToLower(name))
}

// hasTarget takes a whole target. An entry with no scheme may also be a target's host, with or without the port.
func (c *Config) hasTarget(entry string) bool {
	entry = normalized(strings.TrimPrefix(entry, "tcp://"))
	return entry != "" && slices.ContainsFunc(c.targets(), func(target string) bool {
		target = normalized(target)
		_, address, _ := strings.Cut(target, "://")
		hostPort := hostOf(target)
		return slices.Contains([]string{target, address, hostPort, (&url.URL{Host: hostPort}).Hostname()}, entry)
	})
}

func normalized(target string) string {
	if address, err := httpcall.ParseURL(target); err == nil {
		target = httpcall.WithoutQuery(address)
	}
	if unescaped, err := url.PathUnescape(target); err == nil {
		target = unescaped
	}
	return strings.TrimRight(strings.ToLower(target), "/")
}

// hostOf is empty for an id.
func hostOf(target string) string {
	if !strings.Contains(target, "://") {
		target = "tcp://" + target
	}
	if address, err := url.Parse(target); err == nil {
		return address.Host
	}
	return ""
}

// These would end an entry, or mean something to a shell.
var unsafeInEntry = regexp.MustCompile(`[^\w@%+=:./-]`)

func escapeEntry(text string) string {
	return unsafeInEntry.ReplaceAllStringFunc(text, func(character string) (escaped string) {
		for _, b := range []byte(character) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}

// checksum ends an entry that is for one gate. It leaves out triggers, which may differ on each run.
func (c *Config) checksum() string {
	arguments := append(c.Definition.New().Arguments(), new(When).argument())
	return "@" + config.Checksum(arguments, c.object)
}

// skipValue names this gate alone, and holds no secret. Gates may share a name or a target, as the instances of a module do.
func (c *Config) skipValue(env *Environment, target string) string {
	kind := c.Definition.Name
	// The checksum stands for a URL's path, which may hold a key.
	for _, choice := range []struct{ prefix, text string }{{"", c.name.Get()}, {kind + ":", cmp.Or(hostOf(target), target)}} {
		value := choice.prefix + escapeEntry(choice.text)
		if choice.text != "" && env.Secrets.Clean(choice.text) == choice.text && env.Secrets.Clean(value) == value {
			return value + c.checksum()
		}
	}
	return kind + c.checksum()
}

// skipOffer ends an error. The indent keeps Terraform from breaking the value across lines.
func (c *Config) skipOffer(env *Environment, target string) string {
	if c.MustRun() {
		return ""
	}
	how := "set"
	if len(skipEntries()) > 0 {
		how = "add this value after a comma, since none of those that you have set names this gate"
	}
	return fmt.Sprintf("If the gate is wrong, and you want to go on without it, %s:\n\n  %s=%s", how, skipVariable,
		c.skipValue(env, target))
}

// skipWarning is empty unless the user skips the wait.
func (c *Config) skipWarning(op Operation, env *Environment) (message.Warning, error) {
	if entry := c.skippedBy(); entry != "" {
		return message.Warning{Summary: "Skipped " + c.label(),
			Detail: message.Format("%s has %q, so nothing was checked, and what this gate waits for may not have happened yet.",
				skipVariable, entry)}, nil
	}
	if op != Delete || c.Lifecycle() == OwnsTarget {
		return message.Warning{}, nil
	}
	if skip, err := env.skipsDrain(); !skip {
		return message.Warning{}, err
	}
	return cmp.Or(c.Definition.Skipped, waitSkipped), nil
}

// label tells one gate from another: by its name, or else by its first targets.
func (c *Config) label() string {
	targets := c.targets()
	return strings.TrimSpace(c.Definition.Type() + " " + c.name.Or(strings.Join(targets[:min(len(targets), 4)], ", ")))
}
