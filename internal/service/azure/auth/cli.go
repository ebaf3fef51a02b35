package auth

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// cliIdentity runs az, which takes a tenant or a subscription but not both.
type cliIdentity []azidentity.AzureCLICredentialOptions

// newCLIIdentity asks for a named tenant, then the subscription, and with no tenant last for az's default account.
func newCLIIdentity(tenant, subscription string) (cliIdentity, error) {
	byTenant := azidentity.AzureCLICredentialOptions{TenantID: tenant}
	_, err := azidentity.NewAzureCLICredential(&byTenant)
	switch {
	case subscription == "":
		return cliIdentity{byTenant}, err
	case tenant == "":
		return cliIdentity{{Subscription: subscription}, byTenant}, err
	}
	return cliIdentity{byTenant, {Subscription: subscription}}, err
}

// GetToken returns the first token. Its error is never the subscription's, which az need not know at all.
func (ways cliIdentity) GetToken(
	ctx context.Context, request policy.TokenRequestOptions,
) (token azcore.AccessToken, failure error) {
	for _, way := range ways {
		cli, err := azidentity.NewAzureCLICredential(&way)
		if err == nil {
			token, err = cli.GetToken(ctx, request)
		}
		if err == nil {
			return token, nil
		}
		if way.Subscription == "" {
			failure = err
		}
	}
	return token, failure
}
