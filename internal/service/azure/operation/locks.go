package operation

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

const (
	locksPath       = "/providers/Microsoft.Authorization/locks"
	locksAPIVersion = "2016-09-01"
	maxEmptyPages   = 50
)

func isLockList(address string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimRight(address, "/")), strings.ToLower(locksPath))
}

// NamesOneLock says that an id, or the path of a URL, is that of a lock and not of a scope.
func NamesOneLock(address string) bool { return isLockList(path.Dir(strings.TrimRight(address, "/"))) }

func locksOf(scope *url.URL) *url.URL {
	if isLockList(scope.Path) {
		return scope
	}
	return scope.JoinPath(locksPath)
}

type lockPage struct {
	// Value is nil if the reply has no list.
	Value []struct {
		ID, Name   string
		Properties struct{ Level string }
	}
	NextLink string
}

// onLocks reads one page of a scope's locks. Only an empty last page passes, and each attempt starts at the first.
func (p plan) onLocks(s Progress, got azure.Response) reading {
	pagesBefore := s.emptyPages
	s.url, s.emptyPages = p.target, 0
	report := func(seen wait.Observation) reading { return p.asResource(s, got, judgment{Observation: seen}) }

	if got.Problem != nil {
		seen := *got.Problem
		// Before a create, a missing scope is more likely a mistyped one.
		if p.TearsDown && pagesBefore == 0 && got.Gone &&
			azure.ReadError(got.Reply).Has("ResourceGroupNotFound", "ResourceNotFound", "ParentResourceNotFound") {
			seen.Verdict = wait.Ready
			seen.Warnings = []message.Warning{{Summary: "The scope of no_locks was not found",
				Detail: "It counts as unlocked. If it still exists, the gate's id for it is wrong."}}
		}
		return report(seen)
	}
	if stateless := p.judgeStateless(s, got.Reply); stateless.Verdict != wait.Ready {
		return report(stateless.Observation)
	}
	var page lockPage
	if got.Status != http.StatusOK || got.Decode(&page) != nil || page.Value == nil {
		return report(got.UnexpectedBody())
	}

	if len(page.Value) == 0 && page.NextLink != "" {
		next, problem := p.pollingURL(got.URL, "nextLink", page.NextLink)
		switch {
		case problem != nil:
			problem.Hint = "The rest of the list was not read, since only ARM is sent the token. " +
				"Check any proxy in front of it."
			return reading{*problem, s.end}
		case pagesBefore >= maxEmptyPages:
			seen := got.WithVerdict(wait.Observation{
				State: fmt.Sprintf("the list of locks goes on after %d empty pages", maxEmptyPages)})
			seen.Doubt(observe.DefaultGrace, "Give a narrower scope.")
			return report(seen)
		}
		s.emptyPages = pagesBefore + 1
		return reading{then: func(wait.Observation) transition { return s.to(readingResource, next).proceed() }}
	}

	var locks []string
	for _, lock := range page.Value {
		locks = append(locks, strings.TrimSpace(cmp.Or(lock.ID, lock.Name)+" "+lock.Properties.Level))
	}
	seen := observe.Remaining("locks", locks,
		"A lock that Terraform manages must depend on this gate, so that it is deleted first. Remove any other yourself.")
	seen.Window = ReplicaWindow
	return p.asResource(s, got, judgment{Observation: got.WithVerdict(seen), word: fmt.Sprint(len(locks))})
}
