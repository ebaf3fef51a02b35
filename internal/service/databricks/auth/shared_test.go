package auth_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// runManyGates has 50 gates of one provider ask every second for two minutes.
func runManyGates(t *testing.T, ws *sim.Workspace, check func(*databricks.Session) wait.Probe) {
	synctest.Test(t, func(t *testing.T) {
		access := auth.Access{Client: testenv.Client(), Settings: oauth(), Shared: &auth.Shared{}}
		access.Client.Transport = ws
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute-time.Millisecond)
		defer cancel()
		var gates sync.WaitGroup
		for range 50 {
			session, err := access.Open(databricks.Target{Host: dbtest.Host(t, ws.URL)})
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
			runManyGates(t, ws, dbtest.Identity)
			if got := ws.Count("/token"); got < c.least || got > c.most {
				t.Errorf("%d token requests, want %d to %d", got, c.least, c.most)
			}
		})
	}
}

func TestGatesShareSCIMPacing(t *testing.T) {
	ws := testenv.Workspace(t)
	runManyGates(t, ws, func(s *databricks.Session) wait.Probe {
		return checks.Workspace{Session: s}.Principals([]checks.Principal{checks.User("late@example.test")})
	})
	if got := ws.Count("/Users"); got < 150 || got > 200 {
		t.Errorf("%d SCIM calls in two minutes", got)
	}
}

func TestSharingKeepsCredentialsApart(t *testing.T) {
	ws, shared := echoWorkspace(t), &auth.Shared{}
	for _, id := range []string{"first", "second", "first"} {
		access := auth.Access{Client: testenv.Client(), Settings: settings{"client_id": id, "client_secret": "hush"},
			Shared: shared}
		session, err := access.Open(databricks.Target{Host: dbtest.Host(t, ws.URL)})
		testenv.NoError(t, err)
		testenv.Equal(t, identitySentBy(ws, func() { dbtest.Identity(session)(t.Context()) }).credential, id)
	}
	testenv.Equal(t, ws.Count("/token"), 2)
}

func TestAHungCLIRunsOnce(t *testing.T) {
	hold := testenv.File(t, "hold", "")
	runs := installCLI(t, fmt.Sprintf("while [ -e %s ]; do sleep 0.05; done", hold))
	check := identity(t, testenv.Workspace(t).URL, nil)
	for attempts := 0; attempts < 5 || (runs() == "" && attempts < 100); attempts++ {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		dbtest.WantVerdict(t, check(ctx), wait.Pending, "no reply in time")
		cancel()
	}
	testenv.Equal(t, strings.Count(runs(), "\n"), 1)
	testenv.NoError(t, os.Remove(hold))
	dbtest.WantVerdict(t, check(t.Context()), wait.Ready)
}

func TestASlowCLIReplacesARefusedTokenOnce(t *testing.T) {
	ws, hold := testenv.Workspace(t), filepath.Join(t.TempDir(), "hold")
	runs := installCLI(t, fmt.Sprintf("while [ -e %s ]; do sleep 0.05; done", hold))
	check := identity(t, ws.URL, nil)
	ws.Script("/Me", sim.Times(1, dbtest.BadToken))
	dbtest.WantVerdict(t, check(t.Context()), wait.Doubtful)

	perSignIn := strings.Count(runs(), "\n")
	testenv.NoError(t, os.WriteFile(hold, nil, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := make(chan wait.Observation, 1)
	go func() { interrupted <- check(ctx) }()
	testenv.Eventually(t, "the second sign-in", func() bool { return strings.Count(runs(), "\n") > perSignIn })
	cancel()
	dbtest.WantVerdict(t, <-interrupted, wait.Pending)

	testenv.NoError(t, os.Remove(hold))
	dbtest.WantVerdict(t, check(t.Context()), wait.Ready)
	testenv.Equal(t, strings.Count(runs(), "\n"), 2*perSignIn)
}
