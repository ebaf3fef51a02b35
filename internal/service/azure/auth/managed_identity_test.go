package auth_test

import (
	"crypto/sha1"
	"crypto/tls"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func managed(t *testing.T) *auth.Credential {
	t.Helper()
	made, err := auth.NewCredential(testenv.Client(), settings{"use_msi": "true"})
	testenv.NoError(t, err)
	return made
}

func issued(token string) sim.Reply {
	return sim.Text(200, `{"access_token":"`+token+`","expires_in":3600,"token_type":"Bearer"}`)
}

func TestServiceFabric(t *testing.T) {
	config := sim.TLS()
	node := testenv.Started(t, sim.NewServer(config))
	connection, err := (&tls.Dialer{Config: testenv.Transport().TLSClientConfig}).DialContext(t.Context(), "tcp",
		node.Address())
	testenv.NoError(t, err)
	thumbprint := sha1.Sum(connection.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw)
	testenv.NoError(t, connection.Close())
	t.Setenv("IDENTITY_ENDPOINT", node.URL)
	t.Setenv("IDENTITY_HEADER", "node-secret")
	t.Setenv("IDENTITY_SERVER_THUMBPRINT", fmt.Sprintf("%x", thumbprint))
	node.Script("", sim.Times(1, issued("first-token")), sim.Times(1, issued("second-token")),
		sim.Always(sim.Text(429, "", "Retry-After", "7")))

	fabric := managed(t)
	for _, want := range []string{"first-token", "second-token"} {
		token, _ := fabric.Token(t.Context(), sim.ARMScope)
		testenv.Equal(t, token, want)
		fabric.Forget(token)
	}
	testenv.Equal(t, node.Requests("")[0].Header.Get("Secret"), "node-secret")
	_, failure := managed(t).Token(t.Context(), sim.ARMScope)
	testenv.Equal(t, failure.Verdict, wait.Pending)
	if failure.RetryAfter <= 0 {
		t.Errorf("Retry-After was dropped: %+v", failure)
	}

	t.Setenv("IDENTITY_SERVER_THUMBPRINT", strings.Repeat("0", 40))
	_, failure = managed(t).Token(t.Context(), sim.ARMScope)
	testenv.Contains(t, text(*failure), "IDENTITY_SERVER_THUMBPRINT")
	testenv.Equal(t, node.Count(""), 3)
}

// The SDK takes a key only from the real agent's directory, so this shows that it got the challenge.
func TestArcChallengeReachesTheSDK(t *testing.T) {
	agent, key := testenv.Started(t, sim.NewServer(nil)), testenv.File(t, "agent.key", "arc-key")
	agent.Script("", sim.Always(sim.Text(401, "", "WWW-Authenticate", "Basic realm="+key)))
	t.Setenv("IDENTITY_ENDPOINT", agent.URL)
	t.Setenv("IMDS_ENDPOINT", agent.URL)
	_, failure := managed(t).Token(t.Context(), sim.ARMScope)
	testenv.Contains(t, text(*failure), "himds")
	testenv.Lacks(t, text(*failure), "expected a 401", "no www-authenticate")
	testenv.Equal(t, agent.Count(""), 1)
}
