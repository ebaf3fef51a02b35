package jsonpath

import (
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// The patterns match a state as lower-case words with one space between them.
var (
	doneWord = regexp.MustCompile(`\b(succeeded|success|successful|complete|completed|done|finished|ready|active|available|` +
		`healthy|ok|up|online|live|green|pass|passed|passing|serving|enabled|connected|established|approved|registered|` +
		`provisioned|deployed|installed|issued|synced|bound|attached|verified|initialized|in service|resolved)$`)
	failureWord = regexp.MustCompile(`\b(fail|failed|failure|failures|error|errors|errored|err|fatal|faulted|cancell?ed|aborted|` +
		`rejected|denied|timed ?out|timeout|expired|crash|crashed|broken|invalid|unsuccessful|unhealthy|rollback|rolled back)\b`)
	teardownWord = regexp.MustCompile(`\b(deleted?|removed|destroyed|gone|terminated|stopped|deallocated|drained|disabled|` +
		`inactive|offline|down|paused|suspended|detached|disconnected|unregistered)\b`)
	// qualifier matches a word that reverses the meaning of the words around it, as in NotReady, NoError or WAITING_FOR_READY.
	qualifier = regexp.MustCompile(`\b(not?|non|un|never|without|partial|partially|almost|pre|for|to|until|pending|waiting|` +
		`awaiting|becoming|getting|retry|retrying|recovering)\b|ing up$`)

	wordStart  = regexp.MustCompile(`([a-z])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

func inWords(state string) string {
	return strings.TrimSpace(separators.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(state, "$1 $2")), " "))
}

// CouldMeanDone says whether a hint may offer to count the state as ready. RUNNING may not: for a job it means the opposite.
func CouldMeanDone(state string) bool {
	words := inWords(state)
	return doneWord.MatchString(words) && !qualifier.MatchString(words) && !failureWord.MatchString(words) &&
		!teardownWord.MatchString(words)
}

// LooksFailed says whether a hint may offer to count the state as failed.
func LooksFailed(state string) bool {
	words := inWords(state)
	return failureWord.MatchString(words) && !qualifier.MatchString(words)
}

// awaitsTeardown says that the wait is for something to stop or go, so that ACTIVE is where it starts.
func awaitsTeardown(states wait.States) bool {
	for state, verdict := range states {
		if verdict == wait.Ready && teardownWord.MatchString(inWords(state)) {
			return true
		}
	}
	return false
}

// unlistedHint never offers a word that would open the gate early.
func unlistedHint(states wait.States, state string) message.Text {
	hint := message.Format("%q is in no list, so it counts as pending.", state)
	listedAs := func(list string) message.Text {
		return message.Argument{Path: "states", Value: fmt.Sprintf("{ %s = [%q] }", list, state)}.Text()
	}
	switch {
	case LooksFailed(state):
		return hint + " It looks like a failure. To stop waiting when it appears, add: " + listedAs("failed")
	case CouldMeanDone(state) && !awaitsTeardown(states):
		return hint + " If it means done, add: " + listedAs("ready")
	}
	return hint
}
