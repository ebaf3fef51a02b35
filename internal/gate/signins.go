package gate

import (
	"strings"
	"sync"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/signin"
)

// signIns lists the credentials that one wait used. Each is described after the wait, since a principal may be known only from a token or a reply.
type signIns struct {
	mu  sync.Mutex
	all []signIn
}

type signIn struct {
	service string
	name    func() (method, principal string)
}

// add does nothing outside a wait, where s is nil.
func (s *signIns) add(service string, name func() (method, principal string)) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, signIn{service, name})
}

// addLater is for a service that reports its sign-in once it has one.
func (s *signIns) addLater(service string) func(method, principal string) {
	if s == nil {
		return nil
	}
	var method, principal string
	s.add(service, func() (string, string) { return method, principal })
	return func(m, p string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		method, principal = m, p
	}
}

// String has a sentence for each sign-in.
func (s *signIns) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var sentences []string
	for _, one := range s.all {
		if method, principal := one.name(); method != "" {
			sentences = append(sentences, one.service+" credentials: "+signin.Describe(method, principal)+".")
		}
	}
	return strings.Join(config.Distinct(sentences), " ")
}

// noting returns a copy of e that records its sign-ins.
func (e *Environment) noting(used *signIns) *Environment {
	own := *e
	own.signIns = used
	return &own
}
