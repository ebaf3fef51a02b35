package databricks_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// crowd has 50 gates of one provider ask every second for two minutes.
func crowd(t *testing.T, ws *sim.Workspace, check func(*databricks.Session) observe.Probe) {
	synctest.Test(t, func(t *testing.T) {
		access := databricks.Access{Client: testenv.Client(), Settings: oauth(), Shared: &databricks.Shared{}}
		access.Client.Transport = ws
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute-time.Millisecond)
		defer cancel()
		var gates sync.WaitGroup
		for range 50 {
			session, err := access.Open(databricks.Target{Host: host(t, ws.URL)})
			testenv.NoError(t, err)
			gates.Go(func() {
				for ask := check(session); ctx.Err() == nil; time.Sleep(time.Second) {
					ask(ctx)
				}
			})
		}
		gates.Wait()
	})
}

func TestNoSignInStorms(t *testing.T) {
	for name, c := range map[string]struct {
		route       string
		reply       sim.Reply
		least, most int
	}{
		"healthy":            {"/unused", sim.Blank, 1, 1},
		"401":                {"/Me", sim.APIError(401, "X", "no"), 4, 5},
		"403, invalid token": {"/Me", sim.APIError(403, "X", "Invalid access token."), 4, 5},
		"403, no permission": {"/Me", sim.APIError(403, "PERMISSION_DENIED", "no"), 1, 1},
		"login page":         {"/Me", sim.LoginPage, 4, 5},
		"throttled":          {"/token", sim.Throttled, 8, 8},
		"long Retry-After":   {"/token", sim.Text(429, "{}", "Retry-After", "50"), 3, 3},
		"wrong secret":       {"/token", sim.Text(401, `{"error":"invalid_client"}`), 30, 36},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script(c.route, sim.Always(c.reply))
			crowd(t, ws, func(s *databricks.Session) observe.Probe { return s.Read("identity") })
			if got := ws.Count("/token"); got < c.least || got > c.most {
				t.Errorf("%d token requests, want %d to %d", got, c.least, c.most)
			}
		})
	}
}

func TestGatesShareSCIMPacing(t *testing.T) {
	ws := testenv.Workspace(t)
	crowd(t, ws, func(s *databricks.Session) observe.Probe {
		return s.Principals([]databricks.Principal{databricks.User("late@example.test")})
	})
	if got := ws.Count("/Users"); got < 150 || got > 200 {
		t.Errorf("%d SCIM calls in two minutes", got)
	}
}

func TestSharingKeepsCredentialsApart(t *testing.T) {
	ws, shared := telltale(t), &databricks.Shared{}
	for _, id := range []string{"first", "second", "first"} {
		access := databricks.Access{Client: testenv.Client(), Settings: settings{"client_id": id, "client_secret": "hush"}, Shared: shared}
		session, err := access.Open(databricks.Target{Host: host(t, ws.URL)})
		testenv.NoError(t, err)
		testenv.Equal(t, arrived(ws, func() { session.Read("identity")(t.Context()) }).credential, id)
	}
	testenv.Equal(t, ws.Count("/token"), 2)
}

func TestAHungCLIRunsOnce(t *testing.T) {
	hold := testenv.File(t, "hold", "")
	runs := installCLI(t, fmt.Sprintf("while [ -e %s ]; do sleep 0.05; done", hold))
	check := identity(t, testenv.Workspace(t).URL, nil)
	for attempts := 0; attempts < 5 || (runs() == "" && attempts < 100); attempts++ {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		wantVerdict(t, check(ctx), wait.Pending, "no reply in time")
		cancel()
	}
	testenv.Equal(t, strings.Count(runs(), "\n"), 1)
	testenv.NoError(t, os.Remove(hold))
	wantVerdict(t, check(t.Context()), wait.Ready)
}
