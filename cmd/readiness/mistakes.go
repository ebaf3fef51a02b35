package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"terraform-provider-readiness/internal/config"
)

// otherNames are what people try for a gate, going by other tools or by the resource's name.
var otherNames = map[string][]string{
	"endpoint":  {"http", "https", "tcp", "dns", "url", "port"},
	"command":   {"exec", "cmd", "run", "script"},
	"operation": {"lro", "lro_wait", "arm"},
}

// gateFor finds the gate that a word stands for, such as tcp, https://host or host:5432.
func gateFor(word string) (name string, found bool) {
	if strings.Contains(word, ":") {
		return "endpoint", true
	}
	for name, others := range otherNames {
		if slices.Contains(others, strings.ToLower(word)) {
			return name, true
		}
	}
	return "", false
}

func subcommandNames(parent *cobra.Command) (names []string) {
	for _, child := range parent.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	return names
}

// unknownSubcommand is the error for a word that names none of the parent's commands.
func unknownSubcommand(parent *cobra.Command, word string) error {
	name, found := gateFor(word)
	if !found && !parent.HasParent() {
		name = word // It may be a gate, with wait left out.
	}
	if gate, rest, _ := parent.Root().Find([]string{"wait", name}); name != "" && len(rest) == 0 {
		// The word is not quoted, since a URL can hold a password.
		return fmt.Errorf("there is no such command. Did you mean %q? For example:\n%s", gate.CommandPath(), gate.Example)
	}
	if _, err := config.OneOf(subcommandNames(parent)...)(word); err != nil {
		return err
	}
	return fmt.Errorf("write the name in lower case, straight after %s", parent.Name())
}

// explainCommand replaces cobra's error for an unknown first word, which has no type and no hook.
func explainCommand(root *cobra.Command, err error) error {
	var word string
	if _, scanErr := fmt.Sscanf(err.Error(), `unknown command %q for "readiness"`, &word); scanErr != nil {
		return err
	}
	return unknownSubcommand(root, word)
}

// explainFlag suggests a flag that is near, and replaces the errors in which pflag quotes a whole word, such as -token=SECRET.
func explainFlag(cmd *cobra.Command, err error) error {
	if words := cmd.Flags().Args(); cmd.HasSubCommands() && len(words) > 0 {
		return unknownSubcommand(cmd, words[0]) // The flag is unknown only because the command is.
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	var syntax *pflag.InvalidSyntaxError
	if errors.As(err, &syntax) || (isUnknown && unknown.GetSpecifiedShortnames() != "") {
		err = errors.New("a flag starts with two hyphens, as in --format")
	} else if isUnknown {
		if nearest, found := config.Nearest(unknown.GetSpecifiedName(), shownFlags(cmd)); found {
			return fmt.Errorf("%w. Did you mean --%s? See %s --help", err, nearest, cmd.CommandPath())
		}
	}
	return fmt.Errorf("%w. See %s --help", err, cmd.CommandPath())
}

func shownFlags(cmd *cobra.Command) (names []string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}
