package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/usertext"
	"terraform-provider-readiness/wait"
)

const triggersName = "triggers"

func triggersArgument(target *config.Map[string], d *Definition) config.Argument {
	return config.StringMap(target, triggersName, config.Verbatim,
		cmp.Or(d.TriggersDescription, "A change replaces the gate, and so runs it again. Give it the id of what it guards.")).
		Changing(config.Replace).AllowNullElements().ResourceOnly()
}

// Workspace is the arguments that name a Databricks workspace.
type Workspace struct {
	Host            config.Value[databricks.Host]
	AzureResourceID config.Value[azure.ResourceID]
}

// Arguments declares them.
func (w *Workspace) Arguments() []config.Argument {
	return []config.Argument{
		config.String(&w.Host, "host", workspaceHost,
			"The workspace, with or without `https://`. A path is ignored, and `?o=123` is sent as the workspace id.").Required(),
		config.String(&w.AzureResourceID, "azure_workspace_resource_id", azure.ParseResourceID,
			"The workspace's ARM id. With Azure credentials, it admits a principal that has never signed in."),
	}
}

// ArgumentsForWait is Arguments for a resource that never signs in from its state.
func (w *Workspace) ArgumentsForWait() []config.Argument {
	arguments := w.Arguments()
	return []config.Argument{arguments[0], arguments[1].Changing(config.HowToWait)}
}

func workspaceHost(given string) (databricks.Host, error) {
	host, err := databricks.ParseHost(given)
	if err == nil && host.IsAccount() {
		err = errors.New("it is the account console. Give the workspace's own address")
	}
	return host, err
}

// RequireTLS refuses a host to which credentials would travel in clear.
func (w *Workspace) RequireTLS() {
	if host := w.Host.Pointer(); host != nil && host.RequireConfidential() != nil {
		w.Host.Errorf("%v", host.RequireConfidential())
	}
}

// Target is the workspace.
func (w *Workspace) Target() databricks.Target {
	return databricks.Target{Host: w.Host.Get(), AzureResourceID: w.AzureResourceID.Get().String()}
}

// States is the argument that gives a verdict to each word that a service reports.
type States struct {
	config.Node
	ready, failed, pending config.List[string]
}

// Argument declares it. The description says what is special in this gate.
func (s *States) Argument(description string) config.Argument {
	return config.Block(&s.Node, "states",
		"Words match without regard to case or surrounding space. A word in no list is pending. "+description,
		config.Strings(&s.ready, "ready", config.NonBlank, "Words that open the gate."),
		config.Strings(&s.failed, "failed", config.NonBlank, "Words that end the wait with an error."),
		config.Strings(&s.pending, "pending", config.NonBlank, "Words to keep waiting on."),
	)
}

// Validate refuses a word that is in two lists.
func (s *States) Validate() {
	listOf := map[string]string{}
	for _, list := range []config.List[string]{s.failed, s.pending, s.ready} {
		for _, item := range list.Items {
			word := observe.Word(item.Get())
			if other, listed := listOf[word]; word != "" && listed && other != list.Path().Name() {
				item.Errorf("%q is in %s too. Keep it in one list", item.Get(), other)
			}
			listOf[word] = list.Path().Name()
		}
	}
}

// GoWith refuses the words without their path, and the path without a word that is ready.
func (s *States) GoWith(statePath config.Node) {
	switch {
	case s.IsKnown() && statePath.IsNull():
		s.Errorf("it needs state_path, to say where the state is")
	case statePath.IsKnown() && !s.HasUnknown() && !slices.Contains(slices.Collect(maps.Values(s.Table())), wait.Ready):
		statePath.Errorf("no word is ready, so the gate could never open. Add states { ready = [...] }")
	}
}

// Table is the words and their verdicts.
func (s *States) Table() wait.States {
	states := observe.NewStates(s.ready.Values(), s.failed.Values())
	for _, word := range s.pending.Values() {
		states[observe.Word(word)] = wait.Pending
	}
	return states
}

// Headers is an argument that holds HTTP headers.
type Headers struct{ config.Map[string] }

// Argument declares it.
func (h *Headers) Argument(name, description string) config.Argument {
	return config.StringMap(&h.Map, name, func(value string) (string, error) {
		if value = usertext.Trim(value); !httpguts.ValidHeaderFieldValue(value) {
			// It may be a secret, so it is not quoted.
			return "", errors.New("its value holds a line break or another control character")
		}
		return value, nil
	}, description)
}

// Validate checks the names.
func (h *Headers) Validate() {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(h.Entries)) {
		if !httpguts.ValidHeaderFieldName(name) {
			h.Entries[name].Errorf("a header's name may not be empty, or hold spaces or colons")
		} else if seen[strings.ToLower(name)] {
			h.Entries[name].Errorf("it is given twice, in different letter case. Keep one")
		}
		seen[strings.ToLower(name)] = true
	}
}

// ValidateSaved is Validate for headers that are saved in state.
func (h *Headers) ValidateSaved(advice message.Text) {
	h.Validate()
	if h.Header()["Authorization"] != nil {
		h.WarnInTerraform("A credential will be saved in state", h.Path().Text()+" holds an Authorization header. "+advice)
	}
}

// Header returns a new copy of them.
func (h *Headers) Header() http.Header {
	header := http.Header{}
	for name, value := range h.Values() {
		header.Set(name, value)
	}
	return header
}

// TokenScope parses an OAuth scope. It also takes the bare resource that az --resource takes.
func TokenScope(given string) (string, error) {
	scope, err := config.NonBlank(given)
	if !strings.HasSuffix(scope, "/.default") {
		scope += "/.default"
	}
	return scope, err
}

var roleARNShape = regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d+:([a-z-]+)/[!-~]+$`)

// RoleARN parses the ARN of an IAM role.
func RoleARN(given string) (string, error) {
	arn := usertext.Trim(given)
	switch match := roleARNShape.FindStringSubmatch(arn); {
	case match == nil:
		return "", errors.New("it must be a role's ARN, such as arn:aws:iam::123456789012:role/name. Use aws_iam_role.NAME.arn")
	case match[1] != "role":
		return "", fmt.Errorf("it is the ARN of an IAM %s. Give the role's own, from aws_iam_role.NAME.arn", match[1])
	}
	return arn, nil
}

// The ids of a Databricks account and of a workspace in it.
var (
	AccountID   = config.Matching(`[\w-]+`, "an account id")
	WorkspaceID = config.Matching(`\d+`, "1234567890123456")
)
