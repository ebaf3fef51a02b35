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
	for entry := range strings.SplitSeq(os.Getenv(skipVariable), ",") {
		entry = usertext.Trim(entry)
		kind, target, _ := strings.Cut(entry, ":")
		if strings.EqualFold(entry, "all") || c.hasName(entry) || c.hasType(entry) || c.hasTarget(entry) ||
			(c.hasType(kind) && c.hasTarget(target)) {
			return entry
		}
	}
	return ""
}

func (c *Config) hasName(entry string) bool {
	name := c.name.Get()
	return name != "" && (strings.EqualFold(entry, name) || strings.EqualFold(entry, escapeEntry(name)))
}

// hasType takes the name in Terraform, with or without its prefix, or that of the subcommand.
func (c *Config) hasType(name string) bool {
	name, d := strings.ToLower(name), c.Definition
	return name == d.Type() || name == d.Name || (d.Subcommand != nil && name == strings.Fields(d.Subcommand.Use)[0])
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

// skipValue is the narrowest READINESS_SKIP that names the gate, and holds no secret.
func (c *Config) skipValue(env *Environment, target string) string {
	// A name such as "all" or "workspace" would skip other gates too.
	if name := c.name.Get(); name != "" && !strings.EqualFold(name, "all") && !c.hasType(name) && env.Secrets.Clean(name) == name {
		return escapeEntry(name)
	}
	for _, name := range []string{target, hostOf(target)} {
		value := c.Definition.Name + ":" + escapeEntry(name)
		if name != "" && env.Secrets.Clean(name) == name && env.Secrets.Clean(value) == value {
			return value
		}
	}
	return c.Definition.Name
}

// skipOffer ends an error. The indent keeps Terraform from breaking the value across lines.
func (c *Config) skipOffer(env *Environment, target string) string {
	if c.MustRun() {
		return ""
	}
	how := "set"
	if usertext.Trim(os.Getenv(skipVariable)) != "" {
		how = "add this value to those that you have set, after a comma"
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
