package databricks

import (
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/probe"
)

// Shared holds the sign-ins and the SCIM pacing of one provider. The zero value is ready for use.
type Shared struct {
	mu      sync.Mutex
	signers map[string]*sdkSigner
	paces   map[string]*rate.Limiter
}

// signer returns the one signer for this host and credential. Its client guards the private ranges, so they tell signers apart too.
func (s *Shared) signer(client probe.Client, target Target, choice signInChoice) *sdkSigner {
	key := fmt.Sprintf("%q %q %v", []string{target.Host.String(), choice.workspaceID, target.AccountID, target.AzureResourceID, choice.kind},
		choice.settings, target.PrivateRanges)
	return kept(&s.mu, &s.signers, key, &sdkSigner{client: client, target: target, choice: choice, busy: semaphore.NewWeighted(1)})
}

// scimPace returns the one limiter for a workspace, whose quota all callers draw on.
func (s *Shared) scimPace(host Host) *rate.Limiter {
	return kept(&s.mu, &s.paces, host.String()+" "+host.routingID, rate.NewLimiter(rate.Every(scimPace), scimBurst))
}

// kept returns the first value that was offered for the key.
func kept[T any](mu *sync.Mutex, all *map[string]*T, key string, offered *T) *T {
	mu.Lock()
	defer mu.Unlock()
	if *all == nil {
		*all = map[string]*T{}
	}
	if (*all)[key] == nil {
		(*all)[key] = offered
	}
	return (*all)[key]
}
