package auth

import (
	"fmt"
	"sync"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
)

// Shared holds the sign-ins and the quotas of one provider. The zero value is ready for use.
type Shared struct {
	signers sync.Map
	quotas  databricks.Quotas
}

// signer returns the one signer for this host and credential.
// Its client guards the private ranges, so they tell signers apart too.
func (s *Shared) signer(client httpcall.Client, target databricks.Target, choice signInChoice) *sdkSigner {
	names := []string{target.Host.String(), choice.workspaceID, target.AccountID, target.AzureResourceID, choice.kind}
	key := fmt.Sprintf("%q %q %v", names, choice.settings, target.PrivateRanges)
	signer, _ := s.signers.LoadOrStore(key, newSDKSigner(client, target, choice))
	return signer.(*sdkSigner)
}
