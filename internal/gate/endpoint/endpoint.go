// Package endpoint is the gate that waits for HTTP, TCP and DNS checks.
package endpoint

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Definition is readiness_endpoint_gate.
var Definition = &gate.Definition{
	Name: "endpoint_gate", NotReady: "Endpoint not ready", Timeout: 20 * time.Minute, StableFor: 3 * time.Second,
	NotDestroyed: "Endpoint not ready for the destroy", HasWhen: true,
	Description: "Blocks until HTTP, TCP and DNS checks all pass together. " +
		"A change of checks waits again in place, and a change of " +
		"`triggers` replaces the gate. Plan, refresh and a change of timing send no request, and nor does destroy " +
		"unless `when` says so.",
	HasAction: true, HasEphemeral: true,
	Subcommand: &gate.Subcommand{Use: "endpoint [flags] [URL|HOST:PORT...] [-- PROGRAM [ARG...]]", Short: "Wait until HTTP, TCP and DNS checks pass",
		Example: "-t 60 https://host/health db:5432 -- ./migrate", Words: addAddresses},
	New: func() gate.Spec { return &spec{} },
}

type spec struct {
	secretHeaders gate.Headers
	http          config.List[httpCheck]
	tcp           config.List[tcpCheck]
	dns           config.List[dnsCheck]
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.Writer         = (*spec)(nil)
)

func (s *spec) Arguments() []config.Argument {
	return []config.Argument{
		s.secretHeaders.Argument("headers_wo",
			"Secret headers for every `http` block, which must then share one origin.").WriteOnly(),
		config.Blocks(&s.http, "http", (*httpCheck).arguments, "HTTP checks."),
		config.Blocks(&s.tcp, "tcp", (*tcpCheck).arguments, "Ports that must accept a connection. No proxy is used."),
		config.Blocks(&s.dns, "dns", (*dnsCheck).arguments,
			"Names that must resolve. In rules and traces they are `dns[0]` and so on."),
	}
}

func nameArgument(target *config.Value[string]) config.Argument {
	return config.String(target, "name", config.NonBlank,
		"The check's name. Without one, errors show its target, and rules and traces use its place, such as `http[0]` or `tcp[0]`.").
		Changing(config.HowToWait)
}

// entry is one element of http, tcp or dns.
type entry struct {
	name, target string
	// namedAt is where to report a name that is taken.
	namedAt config.Node
	bind    func(*run) (wait.Probe, error)
	cheap   bool
	// named says that the user chose its name.
	named bool
}

// label is what users read in place of a name such as http[0]. That is kept only to tell apart the checks of one target.
func (e entry) label(sharesTarget bool) string {
	switch {
	case e.named:
		return ""
	case sharesTarget:
		return e.target + " (" + e.name + ")"
	}
	return e.target
}

// run is what the checks of one wait share.
type run struct {
	env           *gate.Environment
	client        httpcall.Client
	secretHeaders http.Header
	warnings      []message.Warning
}

func (s *spec) entries() (all []entry) {
	for _, item := range s.http.Items {
		check := item.Get()
		all = append(all, entry{check.name.Or(item.Path().String()), httpcall.WithoutQuery(check.url.Get()), check.name.Node,
			check.probe, check.isCheap(), check.name.IsKnown()})
	}
	for _, item := range s.tcp.Items {
		check := item.Get()
		all = append(all, entry{check.name.Or(item.Path().String()), check.address.Get(), check.name.Node,
			check.probe, false, check.name.IsKnown()})
	}
	for _, item := range s.dns.Items {
		all = append(all, entry{item.Path().String(), item.Get().name.Get(), item.Node, item.Get().probe, false, false})
	}
	return all
}

func (s *spec) CheckNames() (names []string) {
	for _, check := range s.entries() {
		names = append(names, check.name)
	}
	return names
}

func (s *spec) Targets() (targets []string) {
	for _, check := range s.entries() {
		targets = append(targets, check.target)
	}
	return targets
}

func (s *spec) Validate(c *gate.Config) {
	const advice = "Remove it, and sign in with auth or check something that needs no secret"
	c.When.RefuseWriteOnly(s.Arguments(), advice)
	s.secretHeaders.Validate()
	var origins []string
	for _, item := range s.http.Items {
		check := item.Get()
		c.When.RefuseWriteOnly(check.arguments(), advice)
		check.validate(item.Node, s.secretHeaders.Header())
		if check.url.Get() != nil {
			origins = append(origins, httpcall.Origin(check.url.Get()))
		}
	}
	for _, check := range s.tcp.Values() {
		check.validate()
	}
	for _, check := range s.dns.Values() {
		check.validate()
	}
	taken := map[string]bool{}
	for _, check := range s.entries() {
		if taken[check.name] {
			check.namedAt.Errorf("another check has this name. Give each its own")
		}
		taken[check.name] = true
	}

	switch origins = config.Distinct(origins); {
	case s.http.IsEmpty() && s.tcp.IsEmpty() && s.dns.IsEmpty():
		s.http.Errorf("with no check, the gate would open at once. Add ${http}, ${tcp} or ${dns}")
	case len(s.secretHeaders.Entries) > 0 && len(origins) > 1:
		s.secretHeaders.Errorf("it would go to both %s. Move it into the block that it is for", strings.Join(origins[:2], " and "))
	}
}

func (s *spec) Needs() (needs gate.Needs) {
	for _, check := range s.http.Values() {
		needs.Azure = needs.Azure || check.auth.Get() == authAzure
		if check.auth.Get() == authDatabricks {
			host, _ := databricks.ParseHost(httpcall.WithoutQuery(check.url.Get())) // An unknown URL gives the zero Host.
			needs.Databricks = append(needs.Databricks, databricks.Target{Host: host})
		}
	}
	return needs
}

func (s *spec) Prepare(request gate.Request) (job gate.Job, err error) {
	r := &run{env: request.Env, secretHeaders: s.secretHeaders.Header()}
	if r.client, err = request.Env.Client(); err != nil {
		return job, err
	}
	uses := map[string]int{}
	for _, target := range s.Targets() {
		uses[target]++
	}
	for _, check := range s.entries() {
		label := check.label(uses[check.target] > 1)
		attempt, err := check.bind(r)
		if err != nil {
			return job, message.Errorf("%s: %v", cmp.Or(label, check.name), err)
		}
		job.Checks = append(job.Checks, observe.Check{Name: check.name, Label: label, Target: check.target, Probe: attempt, Cheap: check.cheap})
	}
	job.Warnings = r.warnings
	return job, nil
}
