package operation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const missingPrincipal = "The provided principal ID [1f] was not found in the AAD tenant(s) [2e] which are associated with it."

func armError(code, text string, details ...string) string {
	return fmt.Sprintf(`{"code":%q,"message":%q,"details":[%s]}`, code, text, strings.Join(details, ","))
}

func failedWith(failure string) sim.Reply {
	return sim.Text(200, `{"status":"Failed","error":`+failure+`}`)
}

func TestWhichRefusalsAreSentAgain(t *testing.T) {
	principal := armError("PrincipalNotFound", "Principal 1f does not exist in the directory 2e.")
	for failure, clearsFor := range map[string]string{
		principal:                                 "PUT DELETE",
		armError("BadRequest", missingPrincipal):  "PUT DELETE",
		armError("ServicePrincipalNotFound", "m"): "PUT DELETE",
		armError("BadRequest", "The requested principal could not be found."):         "PUT DELETE",
		armError("BadRequest", "Unable to find a service principal with id 1f"):       "PUT DELETE",
		armError("BadRequest", "The objectId '1f' doesn't exist."):                    "PUT DELETE",
		armError("BadRequest", "Group 'admins' was not found in Microsoft Entra ID."): "PUT DELETE",
		armError("DeploymentFailed", "m", armError("Conflict", "m", principal)):       "PUT DELETE",
		armError("BadRequest", "The identity does not have wrap permissions."):        "PUT DELETE",
		armError("RetryableError", "A retryable error occurred."):                     "PUT DELETE",
		armError("ReferencedResourceNotProvisioned", "m"):                             "PUT DELETE",
		armError("AccountProvisioningStateInvalid", "Account a in state Accepted"):    "PUT DELETE",
		armError("ServerGroupDropping", "m"):                                          "PUT DELETE",
		armError("ConcurrentUpdateError", "m"):                                        "PUT DELETE",
		armError("NicReservedForAnotherVm", "m"):                                      "PUT DELETE",

		armError("CannotDeleteResource", "m"):                                            "DELETE",
		armError("Conflict", "Can not delete resource before nested resources are gone"): "DELETE",
		armError("InUseSubnetCannotBeDeleted", "m"):                                      "DELETE",
		armError("BadRequest", "The name is already in use."):                            "DELETE",

		armError("DeploymentFailed", "m", principal, armError("QuotaExceeded", "m")):              "",
		armError("ResourceDeploymentFailure", "It reached terminal provisioning state 'Failed'."): "",
		armError("PrincipalTypeNotSupported", "Principals of this type cannot be used."):          "",
		armError("BadRequest", "The identity is set. The image was not found."):                   "",
		armError("BadRequest", "The file was not found in the directory."):                        "",
		armError("NonRetryableError", "The subscription does not have access to it."):             "",
	} {
		refusal, async := sim.Text(400, `{"error":`+failure+`}`), sim.Text(202, "", "Azure-AsyncOperation", "/poll")
		for form, replies := range map[string]struct{ start, poll []sim.Reply }{
			"at once":  {[]sim.Reply{refusal, async}, []sim.Reply{sim.Status("Succeeded")}},
			"status":   {[]sim.Reply{async}, []sim.Reply{failedWith(failure), sim.Status("Succeeded")}},
			"Location": {[]sim.Reply{sim.Text(202, "", "Location", "/poll")}, []sim.Reply{refusal, sim.Blank}},
		} {
			for _, method := range []string{"PUT", "DELETE"} {
				gatetest.InVirtualTime(t, method+" "+form+" "+failure, func(t *testing.T, cloud *gatetest.Cloud) {
					cloud.ARM.On(method+" "+gatetest.Thing, replies.start...)
					cloud.ARM.On("GET /poll", replies.poll...)
					ended := cloud.Wait(t, operation.Definition, gatetest.ByID+fmt.Sprintf("start = { method = %q }", method))
					clears := strings.Contains(clearsFor, method)
					testenv.Equal(t, ended.Failure == nil, clears)
					testenv.Equal(t, cloud.ARM.Count(gatetest.Thing), map[bool]int{true: 2, false: 1}[clears])
				})
			}
		}
	}
}

func TestAnOperationThatHasEnded(t *testing.T) {
	const (
		put, post, del = `start = { method = "PUT" }; `, `start = { method = "POST" }; `, `start = { method = "DELETE" }; `
		rule           = `rules = [{ error_code = "Odd", verdict = "pending" }]`
	)
	async, running, succeeded := sim.Text(202, "", "Azure-AsyncOperation", "/poll"), sim.Status("Running"), sim.Status("Succeeded")
	lag, odd := failedWith(armError("BadRequest", missingPrincipal)), failedWith(armError("Odd", "m"))
	polls := func(method string, replies ...sim.Reply) gatetest.Routes {
		return gatetest.Routes{method: {async}, "GET /poll": replies}
	}
	for name, c := range map[string]struct {
		arguments string
		routes    gatetest.Routes
		// requests is checked if set. says is empty for a wait that opens.
		requests int
		takes    time.Duration
		says     string
	}{
		"the grace spans all tries": {put, polls("PUT", running, lag, running, lag), 0, 10 * time.Minute,
			"AAD tenant|replicate|grace of 10m"},
		"no grace":        {put + `grace = "0s"`, polls("PUT", lag), 2, 0, "AAD tenant"},
		"a POST":          {post, polls("POST", lag, succeeded), 2, 0, "AAD tenant|start.idempotent"},
		"an idempotent":   {`start = { method = "POST", idempotent = true }`, polls("POST", lag, succeeded), 4, 0, ""},
		"a rule":          {put + rule, polls("PUT", odd, succeeded), 4, 0, ""},
		"a rule and POST": {post + rule, polls("POST", odd), 2, 0, "has ended|start.idempotent"},
		"a rule's grace": {put + `rules = [{ error_code = "Odd", verdict = "pending", grace = "3m" }]`, polls("PUT", odd), 0,
			3 * time.Minute, "grace of 3m"},
		"a rule that fails": {put + `rules = [{ message_regex = "AAD", verdict = "failed" }]`, polls("PUT", lag), 2, 0, "rules[0]"},
		"canceled": {put, polls("PUT", sim.Text(200, `{"status":"Canceled","error":{"code":"SupersededByAnotherOperation"}}`)),
			2, 0, "Canceled"},
		"the resource reports it": {put, gatetest.Routes{"PUT": {sim.Provisioning(201, "Creating"), sim.Provisioning(200, "Succeeded")},
			"GET": {sim.Text(200, `{"properties":{"provisioningState":"Failed","error":{"code":"PrincipalNotFound"}}}`)}}, 3, 0, ""},
		"an unknown refusal": {put, gatetest.Routes{"PUT": {sim.ARMError(400, "Odd", "m")}}, 1, 0, `rules|error_code = "Odd"`},
		"only watching":      {"", gatetest.Routes{"GET": {lag}}, 1, 0, "AAD tenant"},
		"in use, then gone":  {del, gatetest.Routes{"DELETE": {sim.ARMError(409, "CannotDeleteResource", "m"), sim.NotFound}}, 2, 0, ""},
		"a lock": {del, gatetest.Routes{"DELETE": {sim.ARMError(409, "ScopeLocked", "Remove the lock and try again.")}}, 0,
			10 * time.Minute, "management lock"},
		"it succeeded": {put + `state_path = "s"`, gatetest.Routes{"PUT": {async}, "GET /poll": {succeeded}, "GET": {succeeded}}, 0,
			time.Hour, "no value at s"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			for route, replies := range c.routes {
				if !strings.Contains(route, " ") {
					route += " " + gatetest.Thing
				}
				cloud.ARM.On(route, replies...)
			}
			began := time.Now()
			ended := cloud.Wait(t, operation.Definition, gatetest.ByID+c.arguments)
			testenv.Equal(t, time.Since(began).Truncate(time.Minute), c.takes)
			if c.says == "" {
				ended.Opens()
			} else {
				testenv.Lacks(t, ended.Fails(strings.Split(c.says, "|")...).Said, "may still be running")
			}
			if c.requests > 0 {
				testenv.Equal(t, cloud.ARM.Count(""), c.requests)
			}
		})
	}
}
