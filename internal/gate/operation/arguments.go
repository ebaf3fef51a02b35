package operation

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
	azureop "terraform-provider-readiness/internal/service/azure/operation"
)

// NeverSkipped ends the description of each argument that makes the wait produce something.
const NeverSkipped = " With it, `READINESS_SKIP` and the provider's `on_failure` do not apply."

type spec struct {
	id                   config.Value[azure.ResourceID]
	url                  config.Value[*url.URL]
	apiVersion, scope    config.Value[string]
	anonymous            config.Value[bool]
	headers              gate.Headers
	start                start
	until                config.Value[azureop.Until]
	preset               config.Value[azureop.Preset]
	statePath, errorPath config.Value[*jsonpath.Path]
	states               gate.States
	export               config.Map[*jsonpath.Path]
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.Unskippable    = (*spec)(nil)
	_ gate.ChangePlanner  = (*spec)(nil)
	_ gate.ResultPlanner  = (*spec)(nil)
)

type start struct {
	config.Node
	method           config.Value[string]
	body, secretBody config.Value[[]byte]
	idempotent       config.Value[bool]
}

func (s *spec) Arguments() []config.Argument {
	return []config.Argument{
		config.String(&s.id, "resource_id", azure.ParseResourceID,
			"An ARM id. Give this with `api_version`, or give `url`."),
		config.String(&s.apiVersion, "api_version", apiVersion,
			"The API version. A `url` that has its own keeps it. The preset `no_locks` needs none.").Changing(config.HowToWait),
		config.String(&s.url, "url", httpcall.ParseURL,
			"A resource or an operation, on ARM or, with `scope`, on another Azure host."),
		config.String(&s.scope, "scope", gate.TokenScope,
			"The token's scope for a `url` that is not ARM, such as `https://vault.azure.net/.default`."),
		config.Bool(&s.anonymous, "anonymous", "Send no credential."),
		s.headers.Argument("headers", "Headers for every request."),
		config.Block(&s.start.Node, "start",
			"A request to send and follow. After a POST or DELETE there is nothing left to poll, "+
				"so a later change of `states`, `preset`, `rules` or a path makes no request and keeps the results."+NeverSkipped,
			config.String(&s.start.method, "method",
				config.OneOf(http.MethodPut, http.MethodPatch, http.MethodPost, http.MethodDelete),
				"`PUT`, `PATCH`, `POST` or `DELETE`.").Required(),
			config.String(&s.start.body, "body", jsonBody, "The body, as JSON."),
			config.String(&s.start.secretBody, "body_wo", jsonBody, "The body, if it holds a secret.").WriteOnly(),
			config.Bool(&s.start.idempotent, "idempotent",
				"Allow a POST or PATCH to be sent again after a 5xx, a lost reply, or an operation that failed for a passing cause.").
				Changing(config.HowToWait),
		),
		config.String(&s.until, "until", config.OneOf(azureop.UntilReady, azureop.UntilExists, azureop.UntilGone),
			"`ready` (the default), `exists` or `gone`."),
		config.String(&s.preset, "preset", config.KeyOf(azureop.Presets),
			"A built-in `state_path` and `states` for one type of resource: "+
				config.CodeList(slices.Sorted(maps.Keys(azureop.Presets)))+"."),
		config.String(&s.statePath, "state_path", jsonpath.Parse,
			"Where the resource keeps its state, in JMESPath. Defaults to `status`, then `properties.provisioningState`."),
		s.states.Argument("Extends and overrides the preset, or else the default: `Succeeded` and `Completed` are ready; " +
			"`Failed`, `Canceled` and `Cancelled` are failed."),
		config.String(&s.errorPath, "error_path", jsonpath.Parse,
			"Where a failed or pending state keeps its reason, in JMESPath. "+
				"Defaults to ARM's `error` object, then to fields such as `properties.statusMessage`.").Changing(config.HowToWait),
		config.StringMap(&s.export, "export", jsonpath.Parse,
			"Names and JMESPath paths for `output`. A path with no value is awaited."+NeverSkipped),
	}
}

var apiVersionShape = regexp.MustCompile(`^[\w.-]+$`)

func apiVersion(text string) (string, error) {
	if text = strings.TrimSpace(text); !apiVersionShape.MatchString(text) {
		return "", errors.New("give only the version, such as 2023-11-01 or 2024-01-01-preview")
	}
	return text, nil
}

func jsonBody(text string) ([]byte, error) {
	if text, _ = config.WithoutBOM(text); !json.Valid([]byte(text)) {
		return nil, errors.New("it is not JSON. Write it with jsonencode()")
	}
	return []byte(text), nil
}

func (s *start) request() *azureop.Start {
	if !s.IsKnown() {
		return nil
	}
	return &azureop.Start{Method: s.method.Get(), Body: s.body.Or(s.secretBody.Get()), Idempotent: s.idempotent.Get()}
}

func (s *spec) Validate(c *gate.Config) {
	s.headers.ValidateSaved("Let the provider sign in, or use readiness_endpoint_gate with headers_wo.")
	s.states.Validate()
	s.start.secretBody.ConflictsWith(s.start.body.Node)
	s.validateTarget()
	s.validateUntil()
	c.When.Refuse(s.start.Node,
		"A wait on destroy only watches. Remove it, and let the resource that owns the target send the request")
	c.When.Refuse(s.export.Node, "Nothing can read output once the gate is destroyed. Remove it")
	if s.preset.Get().ListsLocks {
		s.validateLocks()
	}
}

func (s *spec) validateLocks() {
	for _, argument := range []config.Node{s.start.Node, s.statePath.Node, s.states.Node} {
		if argument.IsKnown() && !argument.IsEmpty() {
			argument.Errorf(`${preset = "no_locks"} only lists a scope's locks, and cannot use it. Remove one of the two`)
		}
	}
	const oneLock = `it names one lock, and no_locks takes the scope that is locked. ` +
		`Give the lock's scope, or replace the preset with ${until = "gone"}`
	if azureop.NamesOneLock(s.id.Get().String()) {
		s.id.Errorf(oneLock)
	}
	if target := s.url.Get(); target != nil && azureop.NamesOneLock(target.Path) {
		s.url.Errorf(oneLock)
	}
}

func (s *spec) validateTarget() {
	s.url.ConflictsWith(s.id.Node)
	s.scope.ConflictsWith(s.id.Node)
	switch {
	case s.id.IsNull() && s.url.IsNull():
		s.id.Errorf("there is nothing to wait for. Set ${resource_id} with ${api_version}, or ${url}")
	case s.id.IsKnown() && !s.url.IsKnown() && s.apiVersion.IsNull() && !s.preset.IsUnknown() && !s.preset.IsInvalid() &&
		!s.preset.Get().ListsLocks:
		s.apiVersion.Errorf("${resource_id} needs it. Use one that the resource type supports, such as 2023-11-01")
	case s.anonymous.Get() && s.scope.IsKnown():
		s.scope.Errorf("${anonymous} sends no credential. Remove one of the two")
	case s.anonymous.Get() || s.anonymous.IsUnknown():
	case s.headers.Header()["Authorization"] != nil:
		s.headers.Errorf("Authorization would be replaced by the Azure token. Remove it, or set ${anonymous = true}")
	case s.url.Get() != nil && !httpcall.Confidential(s.url.Get()):
		s.url.Errorf("%v", httpcall.RequireConfidential(s.url.Get()))
	}
}

func (s *spec) validateUntil() {
	until := s.until.Or(azureop.UntilReady)
	if until == azureop.UntilReady {
		return
	}
	unread := []config.Node{s.preset.Node, s.statePath.Node}
	if until == azureop.UntilGone {
		unread = append(unread, s.export.Node)
	}
	for _, argument := range unread {
		if argument.IsKnown() && !argument.IsEmpty() {
			argument.Errorf("%s does not read it. Remove one of the two",
				message.Argument{Path: "until", Value: strconv.Quote(string(until))}.Text())
		}
	}
	if start := s.start.request(); start != nil && start.Method != "" {
		if (until == azureop.UntilGone && start.Method != http.MethodDelete) ||
			(until == azureop.UntilExists && !start.LeavesResource()) {
			s.until.Errorf("a %s does not lead to %q. Leave ${until} out", start.Method, until)
		}
	}
}

func (s *spec) Needs() gate.Needs {
	return gate.Needs{Azure: !s.anonymous.Get() && !s.anonymous.IsUnknown()}
}
