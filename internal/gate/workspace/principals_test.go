package workspace_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func busiestMinute(requests []sim.Request) (most int) {
	from := 0
	for to, request := range requests {
		for request.At.Sub(requests[from].At) >= time.Minute {
			from++
		}
		most = max(most, to-from+1)
	}
	return most
}

func TestThreeHundredPrincipalsSpareTheQuota(t *testing.T) {
	var names []string
	for n := range 300 {
		names = append(names, fmt.Sprintf("first.last-%03d@example.test", n))
	}
	type act = func(*sim.Workspace)
	add := func(some ...string) act {
		return func(ws *sim.Workspace) {
			for _, name := range some {
				ws.AddPrincipal("Users", "userName", name)
			}
		}
	}
	everyone, vanish := add(names...), func(ws *sim.Workspace) { ws.RemovePrincipal("Users", "userName", names[0]) }
	hide := func(ws *sim.Workspace) { ws.HideAttribute("userName") }
	const missing, soon = `Users: userName "first.last-000@`, time.Second / 2
	for name, c := range map[string]struct {
		first, then act
		at          time.Duration
		opens       time.Duration
		says        string
		perMinute   int
	}{
		"all there":         {first: everyone, opens: 10 * time.Second, perMinute: 21},
		"in small pages":    {first: func(ws *sim.Workspace) { everyone(ws); ws.LimitSCIM(20) }, opens: 15 * time.Second, perMinute: 63},
		"with hidden names": {first: func(ws *sim.Workspace) { everyone(ws); hide(ws) }, opens: 10 * time.Second, perMinute: 21},
		"all late":          {first: add(), then: everyone, at: 2 * time.Minute, opens: 130 * time.Second, perMinute: 110},
		"one late": {first: add(names[1:]...), then: add(names[0]), at: 2 * time.Minute,
			opens: 130 * time.Second, perMinute: 45},
		"never":                {first: add(), says: "principals missing: 300", perMinute: 110},
		"one hidden, never":    {first: func(ws *sim.Workspace) { add(names[1:]...)(ws); hide(ws) }, says: missing, perMinute: 60},
		"one vanishes at last": {first: everyone, then: vanish, at: 9*time.Second + soon, says: missing, perMinute: 60},
		"a duplicate comes at last": {first: everyone, then: add(names[299]), at: 9*time.Second + soon,
			says: "more than one match", perMinute: 60},
		"one is away a while": {first: everyone, at: soon, opens: 28 * time.Second, perMinute: 50, then: func(ws *sim.Workspace) {
			vanish(ws)
			time.AfterFunc(8*time.Second, func() { add(names[0])(ws) })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.Workspace.LimitSCIM(100)
			c.first(cloud.Workspace)
			synctest.Test(t, func(t *testing.T) {
				if c.then != nil {
					time.AfterFunc(c.at, func() { c.then(cloud.Workspace) })
				}
				began := time.Now()
				outcome, said := cloud.Run(t, workspace.Definition, gate.Create,
					gatetest.Host+`checks = []; timeouts = { create = "4m" }; principals = { users = `+jsonpath.Text(names)+` }`)
				testenv.Equal(t, outcome.Failure == nil, c.opens > 0)
				testenv.Contains(t, said, c.says)
				if took := time.Since(began); c.opens > 0 && (took < c.opens || took > c.opens+15*time.Second) {
					t.Errorf("it opened after %s, not soon after %s", took, c.opens)
				}
				most := busiestMinute(cloud.Workspace.Requests("/Users"))
				t.Logf("%s, at most %d calls a minute", time.Since(began), most)
				if most > c.perMinute {
					t.Errorf("%d calls in a minute, more than %d", most, c.perMinute)
				}
			})
		})
	}
}
