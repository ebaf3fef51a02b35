package operation_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatCountsAsNoLocks(t *testing.T) {
	const scope, locks = "/subscriptions/s/resourceGroups/g", "/providers/Microsoft.Authorization/locks"
	ok := func(body string) sim.Reply { return sim.Text(200, body) }
	none, more := ok(`{"value":[]}`), ok(`{"value":[],"nextLink":"/page2"}`)
	held := ok(`{"value":[{"id":"` + scope + locks + `/keep","properties":{"level":"CanNotDelete"}}]}`)
	gone := sim.ARMError(404, "ResourceGroupNotFound", "m")
	for name, c := range map[string]struct {
		target        string
		onCreate      bool
		first, second sim.Reply
		opens         bool
		says          string
	}{
		"none":                   {first: none, opens: true},
		"the collection":         {target: `resource_id = "` + scope + locks + `/"`, first: none, opens: true},
		"a URL":                  {target: `url = "https://management.azure.com` + scope + `/"`, first: none, opens: true},
		"a lock":                 {first: held, says: "locks/keep CanNotDelete"},
		"a lock on a later page": {first: more, second: held, says: "locks/keep"},
		"two empty pages":        {first: more, second: none, opens: true},
		"pages with no end":      {first: more, second: more, says: "empty pages"},
		"a lost page":            {first: more, second: gone, says: "404"},
		"a page elsewhere":       {first: ok(`{"value":[],"nextLink":"https://elsewhere.example.test/"}`), says: "another origin"},
		"no list":                {first: ok(`{}`)},
		"a null list":            {first: ok(`{"value":null}`)},
		"empty text":             {first: ok(`{"value":""}`)},
		"an empty object":        {first: ok(`{"value":{}}`)},
		"no body":                {first: sim.Text(204, "")},
		"a web page":             {first: sim.LoginPage},
		"an error":               {first: ok(`{"value":[],"error":{"code":"Boom"}}`), says: "Boom"},
		"gone":                   {first: gone, opens: true, says: "counts as unlocked"},
		"gone before a create":   {onCreate: true, first: gone, says: "ResourceGroupNotFound"},
		"a wrong subscription":   {first: sim.ARMError(404, "SubscriptionNotFound", "m"), says: "spelling"},
		"a bare 404":             {first: sim.Text(404, "")},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.ARM.On("GET "+scope+locks, c.first)
			if c.second != nil {
				cloud.ARM.On("GET /page2", c.second)
			}
			op, when := gate.Delete, "destroy"
			if c.onCreate {
				op, when = gate.Create, "create"
			}
			if c.target == "" {
				c.target = `resource_id = "` + scope + `"`
			}
			synctest.Test(t, func(t *testing.T) {
				outcome, said := cloud.Run(t, operation.Definition, op,
					fmt.Sprintf(`%s; preset = "no_locks"; when = %q; timeouts = { create = "20s", delete = "20s" }`,
						c.target, when))
				testenv.Equal(t, outcome.Failure == nil, c.opens)
				testenv.Contains(t, said, c.says)
				testenv.Equal(t, cloud.ARM.Requests("")[0].URL.RequestURI(), scope+locks+"?api-version=2016-09-01")
			})
		})
	}
}
