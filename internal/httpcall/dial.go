package httpcall

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"time"
)

// An address that stays silent this long gets company from the next, as RFC 8305 advises.
const fallbackDelay = 250 * time.Millisecond

// Dial connects to host:port. Of a name's addresses it tries the one whose turn it is, and falls back to the others.
func (c Client) Dial(ctx context.Context, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := c.AddressGuard.around(c.Dialer, host)
	found, err := dialer.Resolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
	}
	for i, address := range found {
		found[i] = address.Unmap()
	}
	connection, failures := firstToConnect(ctx, dialer, inTurn(found, cmp.Or(c.AddressTurn, rand.Uint64())), port) //nolint:gosec // It only spreads load.
	if connection == nil {
		// The resolver puts first an address to which there is a route, so its failure says the most.
		return nil, failures[found[0]]
	}
	return connection, nil
}

// inTurn rotates the addresses. The second is of the other family, since a whole family may be out of reach.
func inTurn(found []netip.Addr, turn uint64) []netip.Addr {
	sorted := slices.Compact(slices.SortedFunc(slices.Values(found), netip.Addr.Compare)) // Name servers shuffle them.
	first := turn % uint64(len(sorted))
	order := slices.Concat(sorted[first:], sorted[:first])
	if other := slices.IndexFunc(order, func(address netip.Addr) bool { return address.Is4() != order[0].Is4() }); other > 1 {
		order[1], order[other] = order[other], order[1]
	}
	return order
}

// firstToConnect starts on the next address whenever one fails or stays silent. With no connection, all have failed.
func firstToConnect(ctx context.Context, dialer *net.Dialer, addresses []netip.Addr, port string) (net.Conn, map[netip.Addr]error) {
	type result struct {
		address    netip.Addr
		connection net.Conn
		err        error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results, over := make(chan result), make(chan struct{})
	defer close(over)
	dial := func(address netip.Addr) {
		connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.String(), port))
		select {
		case results <- result{address, connection, err}:
		case <-over:
			if err == nil {
				_ = connection.Close()
			}
		}
	}

	failures := map[netip.Addr]error{}
	for next := 0; len(failures) < len(addresses); next++ {
		var silent <-chan time.Time
		if next < len(addresses) {
			go dial(addresses[next])
			silent = time.After(fallbackDelay)
		}
		select {
		case <-silent:
		case got := <-results:
			if got.err == nil {
				return got.connection, nil
			}
			failures[got.address] = got.err
		}
	}
	return nil, failures
}
