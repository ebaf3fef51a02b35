package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// texts is a flag that keeps all it is given. Set never fails, since pflag would quote the value in its error.
type texts struct {
	kind  string
	given []string
}

func (t *texts) String() string { return "" }
func (t *texts) Type() string   { return t.kind }
func (t *texts) Set(text string) error {
	t.given = append(t.given, text)
	return nil
}

// input is an argument with its flags. Only a secret has files and variables.
type input struct {
	config.Argument
	// stem starts the names of a secret's flags. It has no -wo, unless another flag has that name.
	flag, stem               string
	direct, files, variables texts
}

type inputs []*input

var shorthands = map[string]string{"timeout": "t"}

// bareNumber is a timeout as other waiters take it, in seconds.
var bareNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)

func flagName(argument string) string { return strings.ReplaceAll(argument, "_", "-") }

func (in *input) isStructured() bool { return in.Nesting != config.NotNested || in.Type.IsMapType() }

func (in *input) isList() bool {
	return in.Nesting == config.NestedBlocks || in.Type.IsListType()
}

func addFlags(cmd *cobra.Command, arguments []config.Argument) (all inputs) {
	for _, argument := range arguments {
		all = append(all, addFlag(cmd, flagName(argument.Name), argument, commandWording[argument.Name]))
	}
	return all
}

// addSettingFlags adds the provider block. A setting is --NAME, or --provider-NAME if the gate has its own --NAME.
func addSettingFlags(cmd *cobra.Command) (all inputs) {
	for _, argument := range new(gate.Settings).Arguments() {
		name, wording := flagName(argument.Name), commandWording["provider."+argument.Name]
		switch {
		case argument.Name == "skip_drain": // Not running the command does the same.
		case argument.Name == "on_failure": // The gate has its own.
		case slices.Contains(unusedSettings[cmd.Name()], argument.Name):
		case cmd.Flags().Lookup(name) != nil:
			all = append(all, addFlag(cmd, "provider-"+name, argument, wording))
		default:
			all = append(all, addFlag(cmd, name, argument, wording))
		}
	}
	return all
}

// addFlag takes the help from the argument, unless there is other wording.
func addFlag(cmd *cobra.Command, name string, argument config.Argument, wording string) *input {
	in := &input{Argument: argument, flag: name, stem: strings.TrimSuffix(name, "-wo")}
	if cmd.Flags().Lookup(in.stem) != nil {
		in.stem = name
	}
	add := func(target *texts, name, kind, usage string) *pflag.Flag {
		target.kind = kind
		flag := cmd.Flags().VarPF(target, name, shorthands[name], usage)
		if !strings.HasSuffix(name, "-file") {
			_ = cmd.RegisterFlagCompletionFunc(name, in.complete) // It fails only for a flag that is not there.
		}
		return flag
	}
	kind, usage := in.help()
	usage = cmp.Or(wording, usage)
	direct := add(&in.direct, name, kind, usage)
	if in.Type == cty.Bool {
		direct.NoOptDefVal, direct.DefValue = "true", "false"
	}
	if in.IsSensitive {
		// The flags that a user would try for the secret itself exist, so that they are refused with advice.
		direct.Hidden = !in.isStructured()
		if in.stem != name {
			add(&in.direct, in.stem, kind, "").Hidden = true
		}
		add(&in.files, in.stem+"-file", "path", usage+" Read from this file.")
		add(&in.variables, in.stem+"-env", "name", "The same, read from the variable of this name.")
	}
	return in
}

func (in *input) help() (kind, usage string) {
	// pflag takes a word in backquotes for the name of the value.
	usage = strings.ReplaceAll(in.Description, "`", "")
	if in.Name == "timeout" {
		usage += " A bare number is seconds."
	}
	if in.IsRequired {
		usage += " Required."
	}
	if in.Nesting != config.NotNested {
		usage += " Keys: " + keysOf(in.Fields()) + "."
	}
	switch {
	case in.isStructured() && in.isList() && !strings.Contains(usage, "be repeated"):
		return "hcl", usage + " May be repeated."
	case in.isStructured():
		return "hcl", usage
	case in.isList():
		return "list", usage
	}
	return in.Type.FriendlyName(), usage
}

func keysOf(fields []config.Argument) string {
	names := config.Names(fields)
	for i, field := range fields {
		switch {
		case field.Nesting != config.NotNested:
			names[i] += " { " + keysOf(field.Fields()) + " }"
		case field.IsSensitive:
			names[i] += " (secret)"
		case field.IsRequired:
			names[i] += " (required)"
		}
	}
	return strings.Join(names, ", ")
}

// complete offers the argument's choices. In a list, it offers those that are not there yet, after the last comma.
func (in *input) complete(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	earlier := ""
	if in.isList() {
		earlier = typed[:strings.LastIndex(typed, ",")+1]
	}
	for _, choice := range in.Choices() {
		if strings.HasPrefix(earlier+choice, typed) && !slices.Contains(strings.Split(earlier, ","), choice) {
			offers = append(offers, earlier+choice)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// values gives the arguments that have a flag on the command line, and notes their secrets.
func (all inputs) values(found *secrets) (map[string]cty.Value, error) {
	values := map[string]cty.Value{}
	var failures []error
	for _, in := range all {
		if len(slices.Concat(in.direct.given, in.files.given, in.variables.given)) == 0 {
			continue
		}
		value, err := in.value()
		if err == nil {
			err = found.collect(in.Argument, value, "--"+in.flag)
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		values[in.Name], _ = value.UnmarkDeep()
	}
	return values, errors.Join(failures...)
}

func (in *input) value() (value cty.Value, err error) {
	name, count := in.flag, len(in.direct.given)+len(in.files.given)+len(in.variables.given)
	switch {
	case in.IsSensitive && count > 1:
		err = fmt.Errorf("give the secret once, with --%[1]s-file or --%[1]s-env", in.stem)
	case len(in.files.given) > 0:
		name = in.stem + "-file"
		value, err = in.secret(readFile(in.files.given[0]))
	case len(in.variables.given) > 0:
		name = in.stem + "-env"
		value, err = in.secret(readVariable(in.variables.given[0]))
	case in.IsSensitive && !in.isStructured():
		err = fmt.Errorf("a secret on the command line is visible to other processes. Use --%[1]s-file or --%[1]s-env", in.stem)
	case in.isList():
		value, err = in.list()
	case count > 1:
		err = errors.New("it is given more than once. Keep one")
	case in.isStructured():
		value, err = parseNested(in.direct.given[0])
	case in.Name == "timeout" && strings.IndexFunc(in.direct.given[0], unicode.IsLetter) == 0:
		// It is not quoted, since -token=SECRET reads as -t oken=SECRET.
		err = errors.New("give seconds, or a duration such as 5m. If -t began another flag, that starts with two hyphens")
	case in.Name == "timeout" && bareNumber.MatchString(in.direct.given[0]):
		value = cty.StringVal(in.direct.given[0] + "s")
	case in.Type == cty.String:
		value = config.Exact(in.direct.given[0])
	default:
		value = cty.StringVal(in.direct.given[0])
	}
	if err != nil {
		return value, fmt.Errorf("--%s: %w", name, err)
	}
	return value, nil
}

func (in *input) secret(text string, err error) (cty.Value, error) {
	value := cty.StringVal(text)
	if err == nil && in.isStructured() {
		value, err = parseNested(text)
	}
	if err != nil {
		return cty.NilVal, err
	}
	return value.Mark(fromOutside{}), nil
}

// list joins what each use of the flag gives.
func (in *input) list() (cty.Value, error) {
	var items []cty.Value
	for _, text := range in.direct.given {
		if !in.isStructured() {
			items = append(items, splitList(text)...)
			continue
		}
		value, err := parseNested(text)
		if err != nil {
			return cty.NilVal, err
		}
		if value.Type().IsTupleType() && !value.IsNull() && !value.IsMarked() {
			items = append(items, value.AsValueSlice()...)
		} else {
			items = append(items, value)
		}
	}
	return cty.TupleVal(items), nil
}

// splitList keeps an empty element, which is usually an unset variable, for the gate to refuse.
func splitList(text string) (items []cty.Value) {
	if text == "" {
		return nil
	}
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, cty.StringVal(strings.TrimSpace(item)))
	}
	return items
}
