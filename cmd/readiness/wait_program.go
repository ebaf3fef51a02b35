package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/gate"
)

// program is what runs once the gate has opened.
type program struct {
	path string
	// words start with its name, as it was typed.
	words []string
}

// splitProgram parts the gate's words from the program after --, which it looks up now so that a typo costs no wait.
func splitProgram(cmd *cobra.Command, w *gate.Subcommand, words []string) (own []string, next *program, err error) {
	dash := cmd.ArgsLenAtDash()
	switch {
	case w.WordsEndFlags:
		return words, nil, checkFlagsAmong(cmd, words)
	case dash < 0 || dash == len(words):
		return words, nil, nil
	}
	path, err := exec.LookPath(words[dash])
	if failure, found := errors.AsType[*exec.Error](err); found {
		return words[:dash], nil, cannotRun(failure.Err)
	}
	return words[:dash], &program{path, words[dash:]}, err
}

func cannotRun(cause error) error { return fmt.Errorf("the program after -- cannot be run: %w", cause) }

// checkFlagsAmong refuses one of our flags among a program's words. After --, they are the program's, so only a timeout gets a warning.
func checkFlagsAmong(cmd *cobra.Command, words []string) error {
	for i, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		name, isLong := strings.CutPrefix(flag, "--")
		isTimeout := flag == "--timeout" || (word == "-t" && i+1 < len(words) && strings.IndexAny(words[i+1], "0123456789") == 0)
		isOurs := isTimeout || (isLong && name != "help" && cmd.Flags().Lookup(name) != nil)
		switch {
		case isOurs && cmd.ArgsLenAtDash() < 0:
			return fmt.Errorf("%s comes after the program's name, so the program would get it. Put the gate's flags first, then --:\n"+
				"  %s --timeout 2m -- PROGRAM [ARG...]", flag, cmd.CommandPath())
		case isTimeout && !cmd.Flags().Changed("timeout"):
			printStatus(cmd, "Warning: "+flag+" goes to the program. To limit the wait, give --timeout before --.")
			return nil
		}
	}
	return nil
}
