package advice

import (
	"regexp"
	"slices"
	"strings"
)

// shellLoop is a loop that sleeps, in a POSIX shell's syntax.
type shellLoop struct {
	exec *localExec
	// arguments are those of the script that it is in.
	arguments []string
	// check succeeds when the loop would end. It starts with the assignments that it reads, and is empty if the loop
	// has no such condition, or does more than ask.
	check []string
	// changes says that it runs something that is not known to only read.
	changes bool
}

var (
	startsLoop = regexp.MustCompile(`^((do|then|else|\{)\s+)?(until|while|for)[\s(]`)
	endsLoop   = regexp.MustCompile(`^done\b`)
	leadIn     = regexp.MustCompile(`^(do|then|else|\{)(\s+|$)`)
	leaves     = regexp.MustCompile(`^(break|(exit|return)\s+0)$`)
	andLeaves  = regexp.MustCompile(`^(.+?)\s*&&\s*(echo\s[^&|]*&&\s*)?(break|(exit|return)\s+0)\b`)
	variable   = regexp.MustCompile(`\$\{?([A-Za-z_]\w*)`)

	// asks matches a command that reads something outside the script.
	asks = regexp.MustCompile(`^(\S*/)?(` +
		`az(\s+[a-z][\w-]*)*\s+(show|list|exists|get|check)[\w-]*(\s+-|\s*$)|` +
		`aws(\s+--\S+\s+\S+)*\s+[\w-]+\s+(describe-|get-|list-|head-|ls\b|wait\b)|` +
		`(gcloud|databricks|gsutil|oci|ibmcloud|doctl)(\s+[a-z][\w-]*){0,4}?\s+(describe|list|get|ls)\b|` +
		`(kubectl|oc)(\s+-\S+(\s+[^-\s]\S*)?)*\s+(get|describe|wait|cluster-info|version|` +
		`rollout\s+status|auth\s+can-i)\b|` +
		`(docker|podman|helm|vault|systemctl)\s+(inspect|ps|info|status|list|is-active)\b|` +
		`(mysqladmin|redis-cli)\s.*\b(?i:ping)\s*$|` +
		`(psql|mysql|sqlcmd)\s.*\s(-[ceQ]|--command|--execute)[ =]*["'](?i:select\s[^;(]*|\\q|\\l);?["']|` +
		`(pg_isready|curl|wget|nc|nslookup|dig|host|getent|ping)(\s|$)|(test|\[\[?)\s+(!\s+)?-[efsd]\s)`)
	// staysLocal matches a command that only computes, prints or steers the script.
	staysLocal = regexp.MustCompile(`^(\[\[?|test|echo|printf|log\w*|info|warn|sleep|exit|return|break|continue|` +
		`true|false|:|fi|done|for|\}|\)|let|expr|seq|date|local|export|set|grep|egrep|jq|` +
		`tr|wc|awk|cut|head|tail|sort|cat)(\s|$)`)
)

// maxAssignment keeps the cost linear, since each condition reads again what sets its variables.
const maxAssignment = 1024

// loops lists the outermost loops that sleep.
func (x *localExec) loops() (loops []shellLoop) {
	for _, part := range x.parts {
		statements := statementsIn(part.text)
		assigned := map[string]string{}
		depth, start := 0, 0
		for i, statement := range statements {
			statement = leadIn.ReplaceAllString(statement, "")
			// Of several, the one that asks is the one that a condition reads.
			if name := assignment.FindStringSubmatch(statement); name != nil && len(statement) <= maxAssignment &&
				isAssignment(statement) && (!asksSomething(assigned[name[1]]) || asksSomething(statement)) {
				assigned[name[1]] = statement
			}
			if startsLoop.MatchString(statement) {
				if depth++; depth == 1 {
					start = i
				}
			} else if endsLoop.MatchString(statement) && depth > 0 {
				body := statements[start:i]
				if depth--; depth == 0 && strings.Contains(strings.Join(body, "\n"), "sleep") {
					loop := shellLoop{exec: x, arguments: part.arguments, changes: slices.ContainsFunc(body, mayChange)}
					if !loop.changes {
						loop.check = checkOf(body, assigned)
					}
					loops = append(loops, loop)
				}
			}
		}
	}
	return loops
}

// isAssignment is false of a command with a variable of its own before it.
func isAssignment(statement string) bool {
	return len(wordsIn(statement[len(assignment.FindString(statement)):])) <= 1
}

func asksSomething(statement string) bool {
	return slices.ContainsFunc(commandsIn(statement), func(words []string) bool {
		return asks.MatchString(strings.Join(words, " "))
	})
}

func mayChange(statement string) bool {
	return slices.ContainsFunc(commandsIn(statement), func(words []string) bool {
		command := strings.Join(words, " ")
		if fetchesURL.MatchString(words[0]) && (sendsData.MatchString(command) || downloads(command)) {
			return true
		}
		return !asks.MatchString(command) && !staysLocal.MatchString(command)
	})
}

// checkOf is the first condition that ends the loop and asks something.
func checkOf(loop []string, assigned map[string]string) []string {
	for i, statement := range loop {
		statement = leadIn.ReplaceAllString(statement, "")
		word, rest, _ := strings.Cut(statement, " ")
		condition := ""
		switch found := andLeaves.FindStringSubmatch(statement); {
		case word == "until" && i == 0:
			condition = rest
		case word == "while" && i == 0:
			condition = negated(strings.TrimSpace(rest))
		case word == "if" && branchLeaves(loop[i+1:]):
			condition = rest
		case found != nil:
			condition = found[1]
		}
		if check := withAssignments(strings.TrimSpace(condition), assigned); slices.ContainsFunc(check, asksSomething) {
			if slices.ContainsFunc(check, mayChange) {
				return nil
			}
			return check
		}
	}
	return nil
}

func negated(condition string) string {
	if strings.Contains(condition, "&&") || strings.Contains(condition, "||") {
		return "! { " + condition + "; }"
	}
	if positive, isNegative := strings.CutPrefix(condition, "! "); isNegative {
		return positive
	}
	return "! " + condition
}

// branchLeaves says that the first branch of an if ends the loop with success.
func branchLeaves(statements []string) bool {
	for _, statement := range statements {
		word, _, _ := strings.Cut(leadIn.ReplaceAllString(statement, ""), " ")
		if strings.HasPrefix(statement, "else") || word == "fi" || word == "elif" || word == "if" {
			return false
		}
		if leaves.MatchString(leadIn.ReplaceAllString(statement, "")) {
			return true
		}
	}
	return false
}

// withAssignments puts before a condition what sets its variables, each after those that it reads.
func withAssignments(condition string, assigned map[string]string) (check []string) {
	seen := map[string]bool{}
	var add func(string)
	add = func(statement string) {
		for _, name := range variable.FindAllStringSubmatch(statement, -1) {
			if !seen[name[1]] && assigned[name[1]] != "" && len(seen) < maxLocals {
				seen[name[1]] = true
				add(assigned[name[1]])
			}
		}
		check = append(check, strings.TrimPrefix(statement, "local "))
	}
	add(condition)
	return check
}
