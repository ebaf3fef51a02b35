package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// canaryTrial is a gate with one kind of canary, in a cloud of its own.
type canaryTrial struct {
	*gatetest.Cloud
	t *testing.T
	gatetest.Owner
}

func forEachCanary(t *testing.T, test func(*testing.T, canaryTrial)) {
	blobs := func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Data.Blobs()) }
	owners := map[string]gatetest.Owner{
		"role":      {Definition: account.Definition, Arguments: gatetest.Console + gatetest.Role, Left: func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Account.Credentials()) }},
		"blob":      {Definition: access.Definition, Arguments: gatetest.BlobWrite, Left: blobs},
		"data lake": {Definition: access.Definition, Arguments: strings.Replace(gatetest.BlobWrite, ".blob.", ".dfs.", 1), Left: blobs},
	}
	for _, kind := range dbchecks.CanaryNames {
		owners[kind] = gatetest.Owner{Definition: workspace.Definition, Arguments: gatetest.Host + `checks = []; canaries = ["` + kind + `"]`,
			Left: func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Workspace.Written()) }}
	}
	for kind, o := range owners {
		t.Run(kind, func(t *testing.T) {
			c := gatetest.NewCloud(t)
			synctest.Test(t, func(t *testing.T) { test(t, canaryTrial{c, t, o}) })
		})
	}
}

func isRemoval(r *http.Request) bool {
	return r.Method == http.MethodDelete || strings.HasSuffix(r.URL.Path, "/delete")
}

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && !isRemoval(r) }

// opens runs the gate. choose replaces a reply, unless it returns nil.
func (c canaryTrial) opens(stableFor string, choose func(*http.Request) sim.Reply) (said string, took time.Duration) {
	var mu sync.Mutex
	intercept := sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		mu.Lock()
		reply := choose(r)
		mu.Unlock()
		if reply == nil {
			service.ServeHTTP(w, r)
		} else {
			reply(w, r, service)
		}
	})
	c.Workspace.Script("/api/", intercept)
	c.Data.Script("", intercept)
	began := time.Now()
	outcome, said := c.Run(c.t, c.Definition, gate.Create, fmt.Sprintf("%s; stable_for = %q", c.Arguments, stableFor))
	took = time.Since(began)
	if outcome.Failure != nil {
		c.t.Errorf("it did not open: %s", said)
	}
	time.Sleep(5 * time.Minute) // for late writes to land
	return said, took
}

func (c canaryTrial) wantNoneLeft() {
	c.t.Helper()
	testenv.Equal(c.t, fmt.Sprint(c.Left(c.Cloud)), "[]")
}

func (c canaryTrial) wantOneLeftAndNamed(said string) {
	c.t.Helper()
	left := c.Left(c.Cloud)
	if len(left) != 1 {
		c.t.Fatalf("left %s", left)
	}
	testenv.Contains(c.t, said, "left behind", left[0][0])
}

// firstWrite replaces the reply to that alone.
func firstWrite(reply sim.Reply) func(*http.Request) sim.Reply {
	return func(r *http.Request) (chosen sim.Reply) {
		if isWrite(r) {
			chosen, reply = reply, nil
		}
		return chosen
	}
}

func TestACleanCanaryTakesNoTime(t *testing.T) {
	forEachCanary(t, func(t *testing.T, c canaryTrial) {
		_, took := c.opens("0s", func(*http.Request) sim.Reply { return nil })
		testenv.Equal(t, took, 0)
		c.wantNoneLeft()
	})
}

func TestCanariesAreRemovedAtOneRequestASecond(t *testing.T) {
	for name, first := range map[string]sim.Reply{"plain": nil, "after a lost reply": sim.After(sim.Reset)} {
		t.Run(name, func(t *testing.T) {
			forEachCanary(t, func(_ *testing.T, c canaryTrial) {
				var served time.Time
				otherwise := firstWrite(first)
				c.opens("5s", func(r *http.Request) sim.Reply {
					if time.Since(served) < time.Second {
						return sim.Text(429, "", "Retry-After", "1")
					}
					served = time.Now()
					return otherwise(r)
				})
				c.wantNoneLeft()
			})
		})
	}
}

func TestCanaryCleanupUsesItsTimeAndHonorsRetryAfter(t *testing.T) {
	for name, reply := range map[string]sim.Reply{"429": sim.Text(429, "", "Retry-After", "7"), "503": sim.Unavailable} {
		t.Run(name, func(t *testing.T) {
			forEachCanary(t, func(t *testing.T, c canaryTrial) {
				began, refused := time.Now(), 0
				said, _ := c.opens("0s", func(r *http.Request) sim.Reply {
					if !isRemoval(r) || time.Since(began) >= 7*time.Second {
						return nil
					}
					refused++
					return reply
				})
				if name == "429" {
					testenv.Equal(t, refused, 1)
				}
				testenv.Lacks(t, said, "left behind")
				c.wantNoneLeft()
			})
		})
	}
}

func TestNoNewCanaryIsWrittenWhileOneIsStuck(t *testing.T) {
	for name, reply := range map[string]sim.Reply{"403": sim.APIError(403, "PERMISSION_DENIED", "No."), "503": sim.Unavailable,
		"429": sim.Text(429, "", "Retry-After", "5")} {
		t.Run(name, func(t *testing.T) {
			forEachCanary(t, func(t *testing.T, c canaryTrial) {
				said, _ := c.opens("20s", func(r *http.Request) sim.Reply { return map[bool]sim.Reply{true: reply}[isRemoval(r)] })
				c.wantOneLeftAndNamed(said)
				testenv.Contains(t, said, "Removal got HTTP "+name)
			})
		})
	}
}

func TestALateCanaryIsRemovedOrNamed(t *testing.T) {
	for name, reply := range map[string]sim.Reply{"502": sim.Text(502, ""), "a gateway's 503": sim.Text(503, "upstream reset"),
		"504": sim.Text(504, ""), "lost": sim.Reset} {
		t.Run(name, func(t *testing.T) {
			for _, pause := range []time.Duration{1500 * time.Millisecond, 8 * time.Second} {
				forEachCanary(t, func(_ *testing.T, c canaryTrial) {
					c.opens("0s", firstWrite(gatetest.Late(pause, reply)))
					c.wantNoneLeft()
				})
			}
			forEachCanary(t, func(_ *testing.T, c canaryTrial) {
				said, _ := c.opens("0s", firstWrite(gatetest.Late(time.Minute, reply)))
				c.wantOneLeftAndNamed(said)
			})
		})
	}
}
