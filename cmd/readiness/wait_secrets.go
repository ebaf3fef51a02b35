package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/usertext"
)

// fromOutside marks a value that came from a variable or a file. HCL carries the mark through templates and functions.
type fromOutside struct{}

// sourceError says why a variable or a file gave nothing. It never has the name, where a user may have put the secret itself.
type sourceError string

func (e sourceError) Error() string { return string(e) }

func readVariable(name string) (string, error) {
	text := os.Getenv(name)
	if usertext.Trim(text) == "" {
		return "", sourceError("the variable is not set, or is empty. Give its name with no $, and export it")
	}
	return strings.TrimRight(text, "\r\n"), nil
}

func readFile(path string) (string, error) {
	text, err := usertext.Read(path)
	var failure *fs.PathError
	switch {
	case errors.As(err, &failure):
		return "", sourceError("the file cannot be read: " + failure.Err.Error())
	case err != nil:
		return "", sourceError("the file cannot be read")
	case usertext.Trim(text) == "":
		return "", sourceError("the file is empty")
	}
	return strings.TrimRight(text, "\r\n"), nil
}

// secrets are those among the arguments.
type secrets struct{ texts, headers []string }

func (s *secrets) register(redactor *redact.Redactor) {
	redactor.Add(s.texts...)
	for _, header := range s.headers {
		redactor.AddCredential(header)
	}
}

// collect notes the secrets in an argument's value, and refuses one that was typed. A wrong shape is left to config.Read.
func (s *secrets) collect(argument config.Argument, marked cty.Value, place string) error {
	value, marks := marked.Unmark()
	if value.IsNull() {
		return nil
	}
	if !value.CanIterateElements() {
		if argument.IsSensitive {
			return note(&s.texts, marked, place)
		}
		return nil
	}
	var failures []error
	if !value.Type().IsObjectType() && !value.Type().IsMapType() {
		for i, item := range value.AsValueSlice() {
			failures = append(failures, s.collect(argument, item.WithMarks(marks), fmt.Sprintf("%s[%d]", place, i)))
		}
		return errors.Join(failures...)
	}
	entries := value.AsValueMap()
	if argument.Nesting != config.NotNested {
		for _, field := range argument.Fields() {
			if entry, given := entries[field.Name]; given {
				failures = append(failures, s.collect(field, entry.WithMarks(marks), place+"."+field.Name))
			}
		}
		return errors.Join(failures...)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if argument.IsSensitive || strings.EqualFold(key, "Authorization") {
			failures = append(failures, note(&s.headers, entries[key].WithMarks(marks), place))
		}
	}
	return errors.Join(failures...)
}

func note(list *[]string, marked cty.Value, place string) error {
	value, marks := marked.Unmark()
	switch {
	case value.IsNull():
	case len(marks) == 0:
		return fmt.Errorf(`%s: a secret on the command line is visible to other processes. Use env("NAME") or file("path"), in HCL`, place)
	case value.Type() == cty.String:
		*list = append(*list, value.AsString())
	}
	return nil
}
