package httpcall

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"terraform-provider-readiness/wait"
)

// Ranges is a list of CIDRs.
type Ranges []netip.Prefix

// ParseRange reads a CIDR. A bare address stands for itself.
func ParseRange(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, fmt.Errorf("%q is not a CIDR. Write it like 10.20.0.0/24", text)
	}
	return prefix.Masked(), nil
}

func (r Ranges) contain(address netip.Addr) bool {
	return slices.ContainsFunc(r, func(prefix netip.Prefix) bool { return prefix.Contains(address.Unmap()) })
}

// Judge is ready if there are addresses, and every one is inside.
func (r Ranges) Judge(name string, addresses []netip.Addr) wait.Observation {
	if len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !r.contain(address) }) {
		return wait.Observation{Verdict: wait.Ready}
	}
	return wait.Observation{
		State: "DNS: outside the expected ranges", Detail: fmt.Sprintf("%s is at %v, expected within %v", name, addresses, r),
		Hint: "The name does not resolve to its private address from here. Check the private DNS zone's record, " +
			"its link to this network, and any DNS forwarder.",
	}
}

// LookUp resolves a name afresh, as a connection to it would.
func (n Network) LookUp(ctx context.Context, name string) ([]netip.Addr, error) {
	addresses, err := n.Dialer.Resolver.LookupNetIP(ctx, "ip", name)
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	return slices.Compact(addresses), err
}

// AddressGuard keeps connections to one host inside some ranges, should its name change after it was checked.
type AddressGuard struct {
	Host   string
	Ranges Ranges
}

var errOutsideRanges = errors.New("its address has moved outside the expected ranges")

func (g AddressGuard) around(dialer net.Dialer, host string) *net.Dialer {
	if len(g.Ranges) == 0 || !strings.EqualFold(host, g.Host) {
		return &dialer
	}
	inner := dialer.ControlContext
	dialer.ControlContext = func(ctx context.Context, network, address string, conn syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !g.Ranges.contain(target.Addr()) {
			return errOutsideRanges
		}
		if inner == nil {
			return nil
		}
		return inner(ctx, network, address, conn)
	}
	return &dialer
}
