package httpcall_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestAProxyThatRefusesToConnect(t *testing.T) {
	origin := testenv.Started(t, sim.NewServer(sim.TLS()))
	for status, want := range map[int]struct {
		verdict   wait.Verdict
		permanent bool
		hint      string
	}{
		403: {wait.Doubtful, true, "does not allow this host"},
		407: {wait.Doubtful, true, "wants credentials"},
		404: {wait.Doubtful, false, "allows CONNECT"},
		204: {wait.Doubtful, false, "allows CONNECT"},
		429: {wait.Pending, false, "busy"},
		502: {wait.Pending, false, "may not be up yet"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			proxy, client := testenv.Started(t, sim.NewServer(nil)), testenv.Client()
			proxy.Script("", sim.Always(sim.Text(status, "")))
			client.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Address(), User: url.UserPassword("me", "hunter2")})

			reply := client.Do(t.Context(), httpcall.Request{Method: http.MethodGet, URL: parseURL(t, origin.URL)})
			testenv.Equal(t, reply.Status, 0)
			testenv.Equal(t, reply.Peer, "")
			seen := httpcall.Unreachable(reply.Err)
			testenv.Equal(t, seen.State, fmt.Sprint("the proxy refused with HTTP ", status))
			testenv.Equal(t, seen.Detail, "CONNECT "+origin.Address()+" through "+proxy.Address())
			testenv.Equal(t, seen.Permanent, want.permanent)
			testenv.Equal(t, seen.Evidence.Status, 0)
			testenv.Contains(t, message.Spell(seen.Hint, message.HCL), want.hint)
			testenv.Lacks(t, fmt.Sprint(seen, reply.Err), "hunter2")

			rules := observe.RuleSet{Rules: []observe.Rule{
				{Statuses: []int{status}, Verdict: wait.Failed},
				{Message: regexp.MustCompile("refused"), Verdict: wait.Ready},
			}}
			testenv.Equal(t, rules.Apply("http", seen).Verdict, want.verdict)
		})
	}
}
