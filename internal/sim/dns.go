package sim

import (
	"net"
	"strings"
	"sync"

	"github.com/miekg/dns"
)

// DNS is a name server that knows only the records that it is given.
type DNS struct {
	// Address takes both UDP and TCP.
	Address string
	servers []*dns.Server

	mu      sync.Mutex
	records map[string][]dns.RR
}

// NewDNS starts a name server.
func NewDNS() *DNS {
	d := &DNS{records: map[string][]dns.RR{}}
	for d.servers == nil {
		stream := must(net.Listen("tcp", "127.0.0.1:0"))
		d.Address = stream.Addr().String()
		if packets, err := net.ListenPacket("udp", d.Address); err == nil {
			d.servers = []*dns.Server{{Listener: stream}, {PacketConn: packets}}
		} else {
			_ = stream.Close() // The UDP port was taken: try another.
		}
	}
	for _, server := range d.servers {
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = d, func() { close(started) }
		go func() { _ = server.ActivateAndServe() }()
		<-started
	}
	return d
}

// Close ends the server.
func (d *DNS) Close() {
	for _, server := range d.servers {
		_ = server.Shutdown()
	}
}

// Set replaces a name's records, each written as in a zone file: "A 127.0.0.1".
func (d *DNS) Set(name string, records ...string) {
	var parsed []dns.RR
	for _, record := range records {
		parsed = append(parsed, must(dns.NewRR(name+". 0 IN "+record)))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.records[name+"."] = parsed
}

// ServeDNS implements dns.Handler.
func (d *DNS) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	question := query.Question[0]

	d.mu.Lock()
	for name := strings.ToLower(question.Name); name != "" && len(reply.Answer) < 100; {
		records := d.records[name]
		if name = ""; len(records) == 0 {
			reply.Rcode = dns.RcodeNameError
		}
		for _, record := range records {
			if alias, isAlias := record.(*dns.CNAME); isAlias && question.Qtype != dns.TypeCNAME {
				name = alias.Target
			} else if record.Header().Rrtype != question.Qtype {
				continue
			}
			reply.Answer = append(reply.Answer, dns.Copy(record))
		}
	}
	d.mu.Unlock()

	if w.LocalAddr().Network() == "udp" {
		reply.Truncate(dns.MinMsgSize)
	}
	_ = w.WriteMsg(reply)
}
