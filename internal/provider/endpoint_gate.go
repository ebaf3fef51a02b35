package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var (
	checkNameAttribute = optionalText("The check's name in errors and rules. Defaults to its place, such as `http[0]`.")
	caAttribute        = optionalText("More root certificates to trust, as PEM.")
)

var endpointKind = kind{
	name: "endpoint_gate", complaint: "Endpoint not ready", timeout: 20 * time.Minute, stableFor: 3 * time.Second, movable: true,
	about: "Blocks until HTTP, TCP and DNS checks all pass together. A change of checks waits again in place, and a change of " +
		"`triggers` replaces the gate. Plan, refresh, destroy and a change of timing send no request.",
	read: readEndpointGate,
	attributes: attributes{
		"headers_wo": secretMap("Secret headers for every `http` entry, which must then share one origin."),
		"http":       optionalObjects("HTTP checks.", httpAttributes),
		"tcp": optionalObjects("Ports that must accept a connection. No proxy is used.", attributes{
			"name":        checkNameAttribute,
			"address":     neededText("The host and port."),
			"tls":         optionalFlag("Also complete a TLS handshake. The port must speak TLS from its first byte."),
			"server_name": optionalText("The name to expect in the certificate. Defaults to the host."),
			"ca_pem":      caAttribute,
		}),
		"dns": optionalObjects("Names that must resolve. In errors and rules they are `dns[0]` and so on.", attributes{
			"name":         neededText("The name to look up."),
			"type":         optionalText("`A`, `AAAA`, `CNAME` or `TXT`. By default, addresses of both kinds."),
			"values":       optionalList("Values that must all be in the answer, which may hold others too."),
			"within_cidrs": optionalList("Ranges that must hold every address in the answer."),
			"server":       optionalText("A name server to ask, with port 53 unless it has one. Defaults to the system's resolver."),
		}),
	},
}

// endpointCheck is a check before it has its client.
type endpointCheck struct {
	name  string
	probe func(*endpointRun) (wait.Probe, error)
}

// endpointRun is what the checks of one wait share.
type endpointRun struct {
	env      *environment
	client   probe.Client
	warnings []string
}

type endpointGate []endpointCheck

func readEndpointGate(config arg) gate {
	var g endpointGate
	add := func(entry, name arg, build func(*endpointRun) (wait.Probe, error)) {
		check := endpointCheck{cmp.Or(parse(name, filled), entry.path.String()), build}
		if slices.Contains(g.checkNames(), check.name) {
			name.refuse("another check has this name. Give each its own")
		}
		g = append(g, check)
	}

	shared, origins := config.field("headers_wo"), []string{}
	for _, entry := range config.field("http").items() {
		check := readHTTPCheck(entry, shared)
		add(entry, entry.field("name"), check.probe)
		if check.URL != nil {
			origins = append(origins, probe.Origin(check.URL))
		}
	}
	for _, entry := range config.field("tcp").items() {
		add(entry, entry.field("name"), readTCPCheck(entry))
	}
	for _, entry := range config.field("dns").items() {
		record := readRecord(entry)
		add(entry, arg{}, func(run *endpointRun) (wait.Probe, error) { return run.client.DNS(record), nil })
	}

	switch origins = distinct(origins); {
	case config.field("http").empty() && config.field("tcp").empty() && config.field("dns").empty():
		config.field("http").refuse("with no check, the gate would open at once. Add an entry to http, tcp or dns")
	case shared.present() && !shared.empty() && len(origins) > 1:
		shared.refuse("it would go to both %s. Move it into the entry that it is for", strings.Join(origins[:2], " and "))
	}
	return g
}

func certificates(text string) (string, error) {
	_, err := probe.Client{}.WithRoots(text)
	if err != nil {
		err = fmt.Errorf("%w. Give the file's content, with file()", err)
	}
	return text, err
}

func trusting(client probe.Client, pem string) (probe.Client, error) {
	if pem == "" {
		return client, nil
	}
	return client.WithRoots(pem)
}

func hostName(text string) (string, error) { return probe.ParseHostName(strings.TrimSpace(text)) }

func readTCPCheck(entry arg) func(*endpointRun) (wait.Probe, error) {
	roots := parse(entry.field("ca_pem"), certificates)
	port := probe.Port{
		Address: parse(entry.needed("address"), probe.ParseAddress), TLS: entry.field("tls").flag(), ServerName: parse(entry.field("server_name"), hostName),
	}
	for _, name := range []string{"server_name", "ca_pem"} {
		if entry.field(name).present() && !port.TLS && !entry.field("tls").unknown() {
			entry.field(name).refuse("nothing would check it. Set tls = true")
		}
	}
	return func(run *endpointRun) (wait.Probe, error) {
		client, err := trusting(run.client, roots)
		return client.TCP(port), err
	}
}

func readRecord(entry arg) probe.Record {
	record := probe.Record{
		Name:   parse(entry.needed("name"), hostName),
		Type:   parse(entry.field("type"), oneOf("A", "AAAA", "CNAME", "TXT")),
		Server: parse(entry.field("server"), probe.ParseNameServer),
		Within: parseEach(entry.field("within_cidrs").filledList(), probe.ParseRange),
	}
	if values := entry.field("values").filledList(); !entry.field("type").unknown() {
		record.Values = parseEach(values, record.ParseValue)
	}
	if len(record.Within) > 0 && !record.HasAddresses() {
		entry.field("within_cidrs").refuse("a %s record has no address. Use values", record.Type)
	}
	return record
}

func (g endpointGate) checkNames() (names []string) {
	for _, check := range g {
		names = append(names, check.name)
	}
	return names
}

func (g endpointGate) begin(env *environment, _ arg) (work job, err error) {
	client, err := env.client()
	if err != nil {
		return work, err
	}
	run := &endpointRun{env: env, client: client}
	for _, check := range g {
		attempt, err := check.probe(run)
		if err != nil {
			return work, fmt.Errorf("%s: %w", check.name, err)
		}
		work.checks = append(work.checks, wait.Check{Name: check.name, Probe: attempt})
	}
	work.warnings = distinct(run.warnings)
	return work, nil
}
