package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// Record is a DNS question, and the answer that counts as ready.
type Record struct {
	Name string
	// Type is A, AAAA, CNAME or TXT, or empty for both kinds of address.
	Type string
	// Server is host:port, or empty for the system's resolver.
	Server string
	// Values must all be in the answer. They are in the form that ParseValue gives.
	Values []string
	Within httpcall.Ranges
}

// HasAddresses says whether the answers are IP addresses.
func (r Record) HasAddresses() bool { return r.Type != "CNAME" && r.Type != "TXT" }

// ParseValue puts an expected or a received value into the form in which they are compared.
func (r Record) ParseValue(text string) (string, error) {
	switch r.Type {
	case "TXT":
		return text, nil
	case "CNAME":
		return httpcall.ParseHostName(strings.TrimSuffix(strings.TrimSpace(text), "."))
	}
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if address = address.Unmap(); err != nil || (r.Type == "A" && !address.Is4()) || (r.Type == "AAAA" && !address.Is6()) {
		return "", fmt.Errorf("%q is not an address of this record's type. For a name, set type = \"CNAME\"", text)
	}
	return address.String(), nil
}

// ParseNameServer reads a host, with port 53 unless it has one.
func ParseNameServer(text string) (string, error) {
	if host, err := httpcall.ParseHostName(strings.Trim(strings.TrimSpace(text), "[]")); err == nil {
		return net.JoinHostPort(host, "53"), nil
	}
	return ParseAddress(text)
}

// Probe asks for the record.
func (r Record) Probe(n httpcall.Network) wait.Probe {
	ask := askSystem
	if r.Server != "" {
		ask = askServer
	}
	return func(ctx context.Context) wait.Observation {
		answers, err := ask(ctx, n, r)
		if _, noneOfThatFamily := errors.AsType[*net.AddrError](err); err != nil && !noneOfThatFamily {
			return httpcall.Unreachable(err)
		}
		return r.judge(answers)
	}
}

func (r Record) judge(answers []string) wait.Observation {
	var values []string
	var addresses []netip.Addr
	for _, answer := range answers {
		if value, err := r.ParseValue(answer); err == nil {
			values = append(values, value)
		}
		if address, err := netip.ParseAddr(answer); err == nil {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(values)
	switch {
	case len(values) == 0:
		return wait.Observation{State: "DNS: no record of that type", Detail: r.Name}
	case slices.ContainsFunc(r.Values, func(expected string) bool { return !slices.Contains(values, expected) }):
		return wait.Observation{State: "DNS: another value", Detail: fmt.Sprintf("expected %q, saw %q", r.Values, values),
			Hint: "The record may not have changed yet, a resolver may still cache the old one, or the expected value " +
				"may be wrong. To bypass caches, set server to the zone's own."}
	case len(r.Within) > 0:
		return r.Within.Judge(r.Name, addresses)
	}
	return wait.Observation{Verdict: wait.Ready}
}

func askSystem(ctx context.Context, n httpcall.Network, r Record) (answers []string, err error) {
	resolver := n.Dialer.Resolver
	switch r.Type {
	case "TXT":
		return resolver.LookupTXT(ctx, r.Name)
	case "CNAME":
		// A name that is no alias is reported as its own.
		if alias, err := resolver.LookupCNAME(ctx, r.Name); err != nil || !strings.EqualFold(alias, dns.Fqdn(r.Name)) {
			return []string{alias}, err
		}
		return nil, nil
	}
	addresses, err := resolver.LookupNetIP(ctx, map[string]string{"": "ip", "A": "ip4", "AAAA": "ip6"}[r.Type], r.Name)
	for _, address := range addresses {
		answers = append(answers, address.Unmap().String())
	}
	return answers, err
}

// askServer does not use Go's resolver, which would answer from the hosts file first.
func askServer(ctx context.Context, n httpcall.Network, r Record) (answers []string, err error) {
	questions := []uint16{dns.TypeA, dns.TypeAAAA}
	if r.Type != "" {
		questions = []uint16{dns.StringToType[r.Type]}
	}
	for _, question := range questions {
		query := new(dns.Msg).SetQuestion(dns.Fqdn(r.Name), question)
		reply, err := exchange(ctx, n, "udp", r.Server, query)
		if err == nil && reply.Truncated {
			reply, err = exchange(ctx, n, "tcp", r.Server, query)
		}
		switch {
		case err != nil:
			return nil, err
		case reply.Rcode == dns.RcodeNameError:
			return nil, &net.DNSError{Name: r.Name, Err: "no such host", IsNotFound: true}
		case reply.Rcode != dns.RcodeSuccess:
			return nil, &net.DNSError{Name: r.Name, Err: r.Server + " answered " + dns.RcodeToString[reply.Rcode]}
		}
		for _, record := range reply.Answer {
			if text, isText := record.(*dns.TXT); isText && question == dns.TypeTXT {
				answers = append(answers, unescape(strings.Join(text.Txt, "")))
			} else if record.Header().Rrtype == question {
				answers = append(answers, dns.Field(record, 1))
			}
		}
	}
	return answers, nil
}

func exchange(ctx context.Context, n httpcall.Network, network, server string, query *dns.Msg) (*dns.Msg, error) {
	connection, err := n.Dialer.DialContext(ctx, network, server)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })() // The library honors deadlines, but not cancellation.
	reply, _, err := new(dns.Client).ExchangeWithConnContext(ctx, query, &dns.Conn{Conn: connection})
	return reply, cmp.Or(ctx.Err(), err)
}

var zoneEscape = regexp.MustCompile(`\\(\d{3}|.)`)

// unescape undoes the zone-file form in which the library gives text.
func unescape(text string) string {
	return zoneEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 10, 8); err == nil && len(escape) == len(`\000`) {
			return string([]byte{byte(code)})
		}
		return escape[1:]
	})
}
