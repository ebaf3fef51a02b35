package main

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/net/http/httpguts"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/redact"
)

// urlFlags are short for keys of --http. They apply to each URL that is given as a word.
type urlFlags struct{ statuses, headers texts }

func addURLFlags(cmd *cobra.Command) *urlFlags {
	flags := &urlFlags{texts{kind: "list"}, texts{kind: "string"}}
	if cmd.Flags().Lookup("http") != nil {
		cmd.Flags().Var(&flags.statuses, "status", "The statuses that pass, for each URL. Defaults to any 2xx.")
		cmd.Flags().VarP(&flags.headers, "header", "H", "A header for each URL, as 'Name: value', with no secret. May be repeated.")
	}
	return flags
}

func httpChecks(arguments map[string]cty.Value) []cty.Value {
	if checks, given := arguments["http"]; given {
		return checks.AsValueSlice()
	}
	return nil
}

// addTo changes the HTTP checks from the first URL on. Those before it came from --http.
func (f *urlFlags) addTo(arguments map[string]cty.Value, firstURL int) error {
	keys := map[string]cty.Value{}
	if err := errors.Join(f.addStatuses(keys), f.addHeaders(keys)); err != nil || len(keys) == 0 {
		return err
	}
	checks := httpChecks(arguments)
	if len(checks) == firstURL {
		return errors.New("--status and --header apply to a URL such as https://host/health, and there is none. " +
			"In --http, use the keys status and headers")
	}
	for i := firstURL; i < len(checks); i++ {
		check := checks[i].AsValueMap()
		maps.Copy(check, keys)
		checks[i] = cty.ObjectVal(check)
	}
	arguments["http"] = cty.TupleVal(checks)
	return nil
}

func (f *urlFlags) addStatuses(keys map[string]cty.Value) error {
	if len(f.statuses.given) == 0 {
		return nil
	}
	var statuses []cty.Value
	for text := range strings.SplitSeq(strings.Join(f.statuses.given, ","), ",") {
		status, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return errors.New("--status: give HTTP statuses, such as 401 or 200,204")
		}
		if err := config.HTTPStatus(status); err != nil {
			return fmt.Errorf("--status: %w", err)
		}
		statuses = append(statuses, cty.NumberIntVal(int64(status)))
	}
	keys["status"] = cty.TupleVal(statuses)
	return nil
}

// addHeaders quotes no value in an error, since it may be a secret.
func (f *urlFlags) addHeaders(keys map[string]cty.Value) error {
	headers := map[string]cty.Value{}
	for _, text := range f.headers.given {
		name, value, hasColon := strings.Cut(text, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch _, repeated := headers[name]; {
		case !hasColon || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return errors.New("--header: write it as 'Name: value', on one line")
		case redact.IsCredentialHeader(name):
			return errors.New("--header: a secret on the command line is visible to other processes. " +
				`Use --headers-env or --headers-file, or --headers '{ Authorization = "Bearer ${env("TOKEN")}" }'`)
		case repeated:
			return fmt.Errorf("--header: %s is given more than once. Join its values with commas", name)
		}
		headers[name] = config.Exact(value)
	}
	if len(headers) > 0 {
		keys["headers"] = cty.ObjectVal(headers)
	}
	return nil
}
