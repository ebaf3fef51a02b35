package access

import (
	"regexp"
	"strings"
)

var (
	// A clause that begins so holds for every action but those that it names.
	exemptsOthers = regexp.MustCompile(`(?i)^[\s(]*(!|NOT)[\s(]*ActionMatches`)
	actionMatches = regexp.MustCompile(`(?i)ActionMatches\s*\{\s*'([^']*)'`)
	// Quoted text is a token, so that its words and parentheses do not count.
	conditionToken = regexp.MustCompile(`(?i)'[^']*'|[()]|&&|\bAND\b`)
)

// restrictedBy lists the patterns of the actions that a condition applies to. One of an unknown form applies to all.
func restrictedBy(condition string) (patterns []string) {
	if strings.TrimSpace(condition) == "" {
		return nil
	}
	for _, clause := range clauses(condition) {
		if !exemptsOthers.MatchString(clause) {
			return []string{"*"}
		}
	}
	for _, match := range actionMatches.FindAllStringSubmatch(condition, -1) {
		patterns = append(patterns, match[1])
	}
	return patterns
}

// clauses splits a condition at each AND outside parentheses.
func clauses(condition string) (found []string) {
	depth, start := 0, 0
	for _, at := range conditionToken.FindAllStringIndex(condition, -1) {
		switch first := condition[at[0]]; {
		case first == '(':
			depth++
		case first == ')':
			depth--
		case first != '\'' && depth == 0:
			found, start = append(found, condition[start:at[0]]), at[1]
		}
	}
	return append(found, condition[start:])
}
