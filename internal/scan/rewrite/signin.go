package rewrite

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// signIn is how a new gate comes to sign in as its neighbors do.
type signIn struct {
	// service is empty for a gate that signs in nowhere.
	service string
	// from is the neighbors' configuration, in the gate's module.
	from configuration
	// isCarried says that the gate gets a provider configuration made from that one.
	isCarried bool
	// reads are what that configuration refers to, and so what the gate comes to wait for.
	reads []read
	// gap says why one that is needed cannot be written, and what to do, in sentences.
	gap string
	// notes are warnings about what could not be checked.
	notes []string
}

// obstacle lets a trial through, since a trial that cannot sign in only warns.
func (s signIn) obstacle(isTrial bool) string {
	if isTrial || s.gap == "" {
		return ""
	}
	return s.gap + " --trial can write it without."
}

// readsOf lists what a copy of the settings would refer to.
func readsOf(settings ...setting) (reads []read) {
	for _, s := range settings {
		for _, found := range module.References(s.value) {
			reads = append(reads, read{s.block.File.Module, found})
		}
	}
	return reads
}

func serviceOf(w *advice.Wait) string {
	switch strings.TrimPrefix(w.Gate, "readiness_") {
	case "workspace_gate", "account_gate":
		return "databricks"
	case "access_gate", "lro_wait":
		return "azure"
	case "drain_gate":
		if body, err := parse(w.Proposal.Body+"\n", "the gate"); err == nil {
			for _, service := range []string{"aws", "azure", "databricks"} {
				if body.Attributes[service] != nil {
					return service
				}
			}
		}
	}
	return ""
}

func (known targets) signInOf(w *advice.Wait, behind *reach) signIn {
	s := signIn{service: serviceOf(w)}
	if s.service == "" {
		return s
	}
	mod := w.Block.File.Module
	isSure := known.chooseConfiguration(&s, w)
	origins, calls := known.origins(s.from)
	existing, _ := known.origins(configuration{mod, "readiness"})
	var own []setting
	for _, c := range existing {
		isOther := func(o setting) bool { return o.name != s.service }
		own = append(own, slices.DeleteFunc(settingsOf(c.blocks()), isOther)...)
	}
	for _, origin := range origins {
		blocks := origin.blocks()
		if len(blocks) == 0 {
			s.notes = append(s.notes, known.outOfSight(origin, s.service)...)
			continue
		}
		settings, gap := translate(s.service, blocks)
		if len(settings) == 0 && gap == "" {
			continue
		}
		where := fmt.Sprintf("provider %s at %s:%d", origin.name, blocks[0].File.Path, blocks[0].Line)
		if len(own) > 0 {
			isRepeated := slices.ContainsFunc(own, func(o setting) bool { return repeats(o, settings) })
			if len(own) < len(existing) || !isRepeated {
				s.notes = append(s.notes, fmt.Sprintf(`The gates in %s use your provider "readiness" block, `+
					"which is left as it is. Check that its %s settings give the same identity as %s.",
					mod.Dir, s.service, where))
			}
			continue
		}
		if gap == "" {
			gap = known.copyGap(behind, settings, append(blocks, calls...), isSure)
		}
		if gap != "" {
			s.isCarried, s.reads = false, nil
			s.gap = fmt.Sprintf("The gate cannot sign in like %s, since %s. "+
				`Add provider "readiness" { %s = { %s } } there, or set the matching environment variables.`,
				where, gap, s.service, placeholders(settings))
			return s
		}
		s.isCarried, s.reads = true, append(s.reads, readsOf(settings...)...)
	}
	if len(calls) > 0 && len(own) == 0 && len(s.notes) == 0 {
		s.notes = append(s.notes, "The module in "+mod.Dir+" may have callers that were not scanned. "+
			callersAdvice(known.providerType(s.from), s.service))
	}
	return s
}

// chooseConfiguration says whether the configuration is known to be for the gate's own host.
func (known targets) chooseConfiguration(s *signIn, w *advice.Wait) (isSure bool) {
	mod, all := w.Block.File.Module, known.usesAround(w.Block)
	of := func(service string) []providerUse {
		return slices.DeleteFunc(slices.Clone(all), func(use providerUse) bool {
			return services[known.providerType(use.configuration)] != service
		})
	}
	uses := of(s.service)
	wantsAccount := w.Gate == "readiness_account_gate"
	fitting := slices.IndexFunc(uses, func(use providerUse) bool {
		return s.service != "databricks" || known.isForAccount(use) == wantsAccount
	})
	if fitting >= 0 {
		s.from = uses[fitting].configuration
		return true
	}
	for _, n := range mod.Index().Providers {
		c := configuration{mod, nameOfProvider(n)}
		if host := n.Text(n.Attribute("host")); known.providerType(c) == s.service && host != "" &&
			strings.Contains(w.Proposal.Body+"\n", "host = "+host+"\n") {
			s.from = c
			return true
		}
	}
	if len(uses) > 0 {
		s.from = uses[0].configuration
		return false
	}
	s.from = known.defaultOf(mod, strings.Replace(s.service, "azure", "azurerm", 1))
	// Whoever makes an Azure workspace is its admin, and a Databricks provider that is not near may be for another.
	azure := of("azure")
	maker := slices.IndexFunc(azure, func(u providerUse) bool {
		return u.resourceType == "azurerm_databricks_workspace"
	})
	if w.Gate == "readiness_workspace_gate" && maker >= 0 {
		origins, _ := known.origins(s.from)
		if !slices.ContainsFunc(origins, func(c configuration) bool { return len(c.blocks()) > 0 }) {
			s.service, s.from = "azure", azure[maker].configuration
		}
	}
	return s.service != "databricks"
}

// isForAccount tells the account console from a workspace. Groups and metastores can be made through either.
func (known targets) isForAccount(use providerUse) bool {
	if strings.HasPrefix(use.resourceType, "databricks_mws_") {
		return true
	}
	origins, _ := known.origins(use.configuration)
	return slices.ContainsFunc(origins, func(c configuration) bool {
		return slices.ContainsFunc(c.blocks(), func(block *module.Block) bool {
			host, _ := c.module.Evaluate(block.Attribute("host"))
			return strings.HasPrefix(strings.TrimPrefix(strings.ToLower(host), "https://"), "accounts") ||
				block.Attribute("host") == nil && block.Attribute("account_id") != nil
		})
	})
}

// copyGap says why the settings cannot be given to the gate, as a clause. The blocks are those that may change.
func (known targets) copyGap(behind *reach, settings []setting, blocks []*module.Block, isSure bool) string {
	for i, block := range blocks {
		file := block.File
		switch {
		case bytes.Contains(file.Source, []byte("Generated by Terragrunt")):
			return "Terragrunt generates " + file.Path
		case file.IsJSON || file.IsOverride && (i == 0 || block.Type == "module"):
			return file.Path + " is a JSON or override file"
		case !file.Module.Scanned:
			return file.Path + " is outside the scanned folders"
		case known.of(file.Module).obstacle() != "":
			return "the module in " + file.Module.Dir + " cannot be given the provider"
		case block.Type == "module" && len(file.Module.Index().Declarations(block.Address())) > 1:
			return block.Address() + " in " + file.Path + " is overridden"
		}
	}
	for _, s := range settings {
		if !isSure && (s.name == "token" || s.name == "profile") {
			return "its " + s.name + " may be for another host"
		}
		// Another sleep may be moved, and the copy would still name it.
		if slices.ContainsFunc(readsOf(s), func(r read) bool {
			return behind.has(r) || strings.HasPrefix(r.Address, "time_sleep.")
		}) {
			return "its " + s.name + " comes from behind a sleep, and could make a cycle"
		}
	}
	return ""
}

// outOfSight warns of a configuration that has no block, unless the module is plainly a root that needs none.
func (known targets) outOfSight(c configuration, service string) []string {
	advise := callersAdvice(known.providerType(c), service)
	if _, err := os.Stat(filepath.Join(c.module.Dir, "terragrunt.hcl")); err == nil {
		return []string{"Terragrunt's generate blocks may configure the providers of " + c.module.Dir + ". " + advise}
	}
	if known.of(c.module).isChild() || strings.Contains(c.name, ".") {
		return []string{"The callers of the module in " + c.module.Dir + " are out of sight. " + advise}
	}
	return nil
}

func callersAdvice(providerType, service string) string {
	return fmt.Sprintf(`If their %s provider block has credentials, a profile, a region or a cloud, repeat those `+
		`in provider "readiness" { %s = { ... } }, and require %s beside it.`, providerType, service, providerSource)
}

// repeats says that an argument of provider "readiness" has all of the settings.
func repeats(argument setting, settings []setting) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	text := squeezed(argument.block.Text(argument.value))
	return !slices.ContainsFunc(settings, func(s setting) bool {
		return !strings.Contains(text, squeezed(s.name+"="+s.block.Text(s.value)))
	})
}

// placeholders names the settings and leaves out their values, which may be secret.
func placeholders(settings []setting) string {
	if len(settings) == 0 {
		return "..."
	}
	var parts []string
	for _, s := range settings {
		parts = append(parts, s.name+" = ...")
	}
	return strings.Join(parts, ", ")
}
