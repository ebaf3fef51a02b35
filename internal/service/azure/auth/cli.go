package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// cliIdentity runs az, which takes a tenant or a subscription but not both.
type cliIdentity struct {
	ways []azidentity.AzureCLICredentialOptions
	// onlyTenant, if set, is the one whose tokens the target accepts.
	onlyTenant string
}

// newCLIIdentity asks for the tenant, then the subscriptions. Unless the user named the tenant, it asks last for az's
// default account: when az is logged in as a managed identity, it refuses --tenant.
func newCLIIdentity(s Settings) (cliIdentity, error) {
	cli := cliIdentity{onlyTenant: s[targetTenant]}
	byTenant := azidentity.AzureCLICredentialOptions{TenantID: cmp.Or(s["tenant_id"], s[targetTenant])}
	if byTenant.TenantID != "" {
		cli.ways = append(cli.ways, byTenant)
	}
	for _, subscription := range slices.Compact([]string{s[targetSubscription], s["subscription_id"]}) {
		if subscription != "" {
			cli.ways = append(cli.ways, azidentity.AzureCLICredentialOptions{Subscription: subscription})
		}
	}
	if s["tenant_id"] == "" {
		cli.ways = append(cli.ways, azidentity.AzureCLICredentialOptions{})
	}
	_, err := azidentity.NewAzureCLICredential(&byTenant)
	return cli, err
}

// GetToken returns the first token. Its error is never a subscription's, which az need not know at all.
func (c cliIdentity) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	var failure error
	for _, way := range c.ways {
		token, err := c.ask(ctx, way, request)
		if err == nil {
			return token, nil
		}
		if way.Subscription == "" {
			failure = cmp.Or(failure, err)
		}
	}
	return azcore.AccessToken{}, failure
}

func (c cliIdentity) ask(
	ctx context.Context, way azidentity.AzureCLICredentialOptions, request policy.TokenRequestOptions,
) (azcore.AccessToken, error) {
	cli, err := azidentity.NewAzureCLICredential(&way)
	if err != nil {
		return azcore.AccessToken{}, err
	}
	token, err := cli.GetToken(ctx, request)
	if tenant := readClaims(token.Token).Tenant; tenant != "" && c.onlyTenant != "" && !strings.EqualFold(tenant, c.onlyTenant) {
		return azcore.AccessToken{}, fmt.Errorf("az gave a token of another tenant. Run az login --tenant %s", c.onlyTenant)
	}
	return token, err
}
