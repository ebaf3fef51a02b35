package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var operationKind = kind{
	name: "lro_wait", complaint: "Azure operation not done", timeout: time.Hour, movable: true,
	about: "Watches an ARM resource or operation until it is ready, exists or is gone, with your own terminal states. With `start`, " +
		"it sends the request itself: on create, and again only when `start`, the id or URL, or `triggers` changes. " +
		"Plan, refresh, destroy and a change of timing send no request.",
	read: readOperationWait,
	attributes: attributes{
		"resource_id": optionalText("An ARM id. Give this with `api_version`, or give `url`."),
		"api_version": optionalText("The API version. A `url` that has its own keeps it."),
		"url":         optionalText("A resource or an operation, on ARM or, with `scope`, on another Azure host."),
		"scope":       optionalText("The token's scope for a `url` that is not ARM, such as `https://vault.azure.net/.default`."),
		"anonymous":   optionalFlag("Send no credential."),
		"headers":     optionalMap("Headers for every request."),
		"start": optionalObject("A request to send and follow. After a POST or DELETE there is nothing left to poll, "+
			"so a change of table makes no request and keeps the results.", attributes{
			"method":     requiredText("`PUT`, `PATCH`, `POST` or `DELETE`."),
			"body":       optionalText("The body, as JSON."),
			"body_wo":    secretText("The body, if it holds a secret."),
			"idempotent": optionalFlag("Allow a POST or PATCH to be sent again after a 5xx or a lost reply."),
		}),
		"until":      optionalText("`ready` (the default), `exists` or `gone`."),
		"preset":     optionalText("A built-in path and table: " + codeList(sortedKeys(azure.Presets)) + "."),
		"state_path": optionalText("Where the resource keeps its state, in JMESPath. Defaults to `status`, then `properties.provisioningState`."),
		"states":     statesAttribute("Extends and overrides the preset, or else the default: `Succeeded` and `Completed` are ready; `Failed`, `Canceled` and `Cancelled` are failed."),
		"error_path": optionalText("Where a failed state keeps its reason, in JMESPath. Defaults to ARM's `error` object."),
		"export":     optionalMap("Names and JMESPath paths for `output`. A path with no value is awaited. The values are saved in state."),

		"state": resultText("The word that ended the wait, if there was one."),
		"output": schema.MapAttribute{Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What `export` names: text as it is, other values as JSON."},
	},
}

type operationWait struct {
	config arg
	azure.Wait
}

var apiVersionShape = regexp.MustCompile(`^[\w.-]+$`)

func apiVersion(text string) (string, error) {
	if text = strings.TrimSpace(text); !apiVersionShape.MatchString(text) {
		return "", errors.New("give only the version, such as 2023-11-01 or 2024-01-01-preview")
	}
	return text, nil
}

// tokenScope also takes the bare resource that az --resource takes.
func tokenScope(text string) (string, error) {
	text, err := filled(text)
	if !strings.HasSuffix(text, "/.default") {
		text += "/.default"
	}
	return text, err
}

func jsonBody(text string) ([]byte, error) {
	if !json.Valid([]byte(text)) {
		return nil, errors.New("it is not JSON. Write it with jsonencode()")
	}
	return []byte(text), nil
}

func readOperationWait(config arg) gate {
	g := operationWait{config, azure.Wait{
		ID:         parse(config.field("resource_id"), azure.ParseResourceID),
		URL:        parse(config.field("url"), probe.ParseURL),
		APIVersion: parse(config.field("api_version"), apiVersion),
		Scope:      parse(config.field("scope"), tokenScope),
		Anonymous:  config.field("anonymous").flag(),
		Header:     readPublicHeaders(config.field("headers"), "Let the provider sign in, or use readiness_endpoint_gate with headers_wo."),
		Until:      cmp.Or(azure.Until(parse(config.field("until"), oneOf("ready", "exists", "gone"))), azure.UntilReady),
		Preset:     azure.Presets[parse(config.field("preset"), oneOf(sortedKeys(azure.Presets)...))],
		StatePath:  parse(config.field("state_path"), probe.ParsePath),
		ErrorPath:  parse(config.field("error_path"), probe.ParsePath),
		States:     readStates(config.field("states")),
		Export:     map[string]*probe.Path{},
	}}
	for name, path := range config.field("export").entries() {
		g.Export[name] = parse(path, probe.ParsePath)
	}
	if start := config.field("start"); start.present() {
		start.exclusive("body", "body_wo")
		g.Start = &azure.Start{
			Method:     parse(start.field("method"), oneOf(http.MethodPut, http.MethodPatch, http.MethodPost, http.MethodDelete)),
			Body:       append(parse(start.field("body"), jsonBody), parse(start.field("body_wo"), jsonBody)...),
			Idempotent: start.field("idempotent").flag(),
		}
	}
	g.validateTarget()
	g.validateGoal()
	return g
}

func (g operationWait) validateTarget() {
	config := g.config
	id, address, anonymous := config.field("resource_id"), config.field("url"), config.field("anonymous")
	config.exclusive("resource_id", "url")
	config.exclusive("resource_id", "scope")
	switch {
	case !id.given() && !address.given():
		id.refuse("there is nothing to wait for. Set resource_id with api_version, or url")
	case id.present() && !address.present() && !config.field("api_version").given():
		config.field("api_version").refuse("resource_id needs it. Use one that the resource type supports, such as 2023-11-01")
	case g.Anonymous && config.field("scope").present():
		config.field("scope").refuse("anonymous sends no credential. Remove one of the two")
	case g.Anonymous || anonymous.unknown():
	case g.Header["Authorization"] != nil:
		config.field("headers").refuse("Authorization would be replaced by the Azure token. Remove it, or set anonymous = true")
	case g.URL != nil && !probe.Confidential(g.URL):
		address.refuse("%v", probe.RequireConfidential(g.URL))
	}
}

func (g operationWait) validateGoal() {
	if g.Until == azure.UntilReady {
		return
	}
	for _, name := range []string{"preset", "state_path", "export"} {
		if setting := g.config.field(name); setting.present() && (name != "export" || (g.Until == azure.UntilGone && !setting.empty())) {
			setting.refuse("until = %q does not read it. Remove one of the two", g.Until)
		}
	}
	if g.Start != nil && g.Start.Method != "" {
		if (g.Until == azure.UntilGone && g.Start.Method != http.MethodDelete) || (g.Until == azure.UntilExists && !g.Start.LeavesResource()) {
			g.config.field("until").refuse("a %s does not lead to %q. Leave until out", g.Start.Method, g.Until)
		}
	}
}

func (operationWait) checkNames() []string { return []string{"operation"} }

// sent says that an earlier apply sent this very request. Another spelling of the same one is no reason to repeat it.
func (g operationWait) sent(prior arg) bool {
	if g.Start == nil || !prior.given() {
		return false
	}
	if justMoved(prior) {
		return true // Whatever the sleep was waiting on has been started already.
	}
	for _, decisive := range []arg{g.config.field("resource_id"), g.config.field("url"), g.config.field("start").field("method"), g.config.field("start").field("body")} {
		if decisive.unknown() {
			return false
		}
	}
	before := readOperationWait(prior).(operationWait)
	return before.Start != nil && before.Start.Method == g.Start.Method &&
		strings.EqualFold(before.ID.String(), g.ID.String()) && reflect.DeepEqual(before.URL, g.URL) &&
		sameJSON(prior.field("start").field("body").text(), g.config.field("start").field("body").text())
}

func sameJSON(a, b string) bool {
	left, _ := probe.DecodeJSON([]byte(a)) // Both are valid, or absent.
	right, _ := probe.DecodeJSON([]byte(b))
	return reflect.DeepEqual(left, right)
}

func (g operationWait) judgeChange(usual change, prior arg) change {
	if g.sent(prior) && !g.Start.LeavesResource() {
		usual.waits = false
	}
	return usual
}

func (g operationWait) begin(env *environment, prior arg) (job, error) {
	credential, err := env.azure()
	if err != nil {
		return job{}, err
	}
	env.secrets.AddBody(g.config.field("start").field("body_wo").text())
	g.Sent = g.sent(prior)
	operation, err := credential.Follow(g.Wait)
	if err != nil {
		return job{}, err
	}

	work := job{checks: []wait.Check{{Name: "operation", Probe: operation.Probe}}, settled: g.Sent && !g.Start.LeavesResource()}
	work.finish = func(context.Context, bool) ending {
		end := ending{results: results{"state": textOrNull(operation.State), "output": textMap(operation.Output)}}
		if operation.MayBeRunning {
			end.advice = "The operation may still be running in Azure. The next apply sends the " + g.Start.Method + " again."
		}
		return end
	}
	return work, nil
}
