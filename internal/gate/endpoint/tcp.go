package endpoint

import (
	"fmt"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/httpcall"
	probes "terraform-provider-readiness/internal/service/endpoint"
	"terraform-provider-readiness/wait"
)

type tcpCheck struct {
	name, address, serverName, roots config.Value[string]
	tls                              config.Value[bool]
}

func (c *tcpCheck) arguments() []config.Argument {
	return []config.Argument{
		nameArgument(&c.name), rootsArgument(&c.roots),
		config.String(&c.address, "address", probes.ParseAddress, "The host and port.").Required(),
		config.Bool(&c.tls, "tls", "Also complete a TLS handshake. The port must speak TLS from its first byte."),
		config.String(&c.serverName, "server_name", hostName, "The name to expect in the certificate. Defaults to the host."),
	}
}

func (c tcpCheck) validate() {
	for _, forTLS := range []config.Node{c.serverName.Node, c.roots.Node} {
		if forTLS.IsKnown() && !c.tls.Get() && !c.tls.IsUnknown() {
			forTLS.Errorf("nothing would check it. Set tls = true")
		}
	}
}

func (c tcpCheck) probe(r *run) (wait.Probe, error) {
	client, err := r.clientTrusting(c.roots.Get())
	return probes.Port{Address: c.address.Get(), TLS: c.tls.Get(), ServerName: c.serverName.Get()}.Probe(client), err
}

func hostName(text string) (string, error) { return httpcall.ParseHostName(strings.TrimSpace(text)) }

func rootsArgument(target *config.Value[string]) config.Argument {
	return config.String(target, "ca_pem", func(text string) (string, error) {
		if _, err := (httpcall.Client{}).WithRoots(text); err != nil {
			return "", fmt.Errorf("%w. Give the file's content, with file()", err)
		}
		return text, nil
	}, "More root certificates to trust, as PEM.")
}

func (r *run) clientTrusting(roots string) (httpcall.Client, error) {
	if roots == "" {
		return r.client, nil
	}
	return r.client.WithRoots(roots)
}
