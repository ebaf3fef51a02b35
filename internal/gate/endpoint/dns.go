package endpoint

import (
	"net/netip"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/httpcall"
	probes "terraform-provider-readiness/internal/service/endpoint"
	"terraform-provider-readiness/wait"
)

type dnsCheck struct {
	name, recordType, server config.Value[string]
	values                   config.List[string]
	within                   config.List[netip.Prefix]
}

func (c *dnsCheck) arguments() []config.Argument {
	return []config.Argument{
		config.String(&c.name, "name", hostName, "The name to look up.").Required(),
		config.String(&c.recordType, "type", config.OneOf("A", "AAAA", "CNAME", "TXT"),
			"`A`, `AAAA`, `CNAME` or `TXT`. By default, addresses of both kinds."),
		config.Strings(&c.values, "values", config.Verbatim,
			"Values that must all be in the answer, which may hold others too.").NonEmpty(),
		config.Strings(&c.within, "within_cidrs", httpcall.ParseRange,
			"Ranges that must hold every address in the answer.").NonEmpty(),
		config.String(&c.server, "server", probes.ParseNameServer,
			"A name server to ask, with port 53 unless it has one. Defaults to the system's resolver."),
	}
}

func (c dnsCheck) validate() {
	record := probes.Record{Type: c.recordType.Get()}
	for _, value := range c.values.Items {
		if _, err := record.ParseValue(value.Get()); err != nil && value.IsKnown() && !c.recordType.IsUnknown() {
			value.Errorf("%v", err)
		}
	}
	if len(c.within.Items) > 0 && !record.HasAddresses() {
		c.within.Errorf("a %s record has no address. Use values", record.Type)
	}
}

func (c dnsCheck) probe(r *run) (wait.Probe, error) {
	record := probes.Record{Name: c.name.Get(), Type: c.recordType.Get(), Server: c.server.Get(), Within: c.within.Values()}
	for _, given := range c.values.Values() {
		value, err := record.ParseValue(given)
		if err != nil {
			return nil, err
		}
		record.Values = append(record.Values, value)
	}
	return record.Probe(r.client.Network), nil
}
