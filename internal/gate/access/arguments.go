package access

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/azure"
	azureaccess "terraform-provider-readiness/internal/service/azure/access"
)

type spec struct {
	vaults      config.List[vault]
	containers  config.List[container]
	stores      config.List[store]
	assignments config.List[assignment]
	allowEmpty  config.Value[bool]
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.WindowChooser  = (*spec)(nil)
)

func (s *spec) Arguments() []config.Argument {
	return []config.Argument{
		config.Blocks(&s.vaults, "key_vault", (*vault).arguments,
			"A vault or Managed HSM that must let the caller get its objects. No secret is read."),
		config.Blocks(&s.containers, "storage_container", (*container).arguments,
			"A container that must let the caller list its blobs, or also write one."),
		config.Blocks(&s.stores, "app_configuration", (*store).arguments,
			"A store that must let the caller read. No value is read."),
		config.Blocks(&s.assignments, "role_assignment", (*assignment).arguments,
			"Another principal's role, which ARM must report as in effect. "+
				"This check is indirect, since the service that will decide may learn of the role later. "+
				"It rests on `checkAccess`, an API with no public reference."),
		config.Bool(&s.allowEmpty, "allow_empty", "Open as soon as `min_wait` allows if there is no check, "+
			"as when a `dynamic` block repeats over nothing. Otherwise that is an error.").Changing(config.HowToWait),
	}
}

func (s *spec) hasNoCheck() bool {
	return s.vaults.IsEmpty() && s.containers.IsEmpty() && s.stores.IsEmpty() && s.assignments.IsEmpty()
}

func (s *spec) Validate(*gate.Config) {
	if s.hasNoCheck() && !s.allowEmpty.Get() && !s.allowEmpty.IsUnknown() {
		s.vaults.Errorf("with no check, the gate would open at once. " +
			"Add a ${key_vault}, ${storage_container}, ${app_configuration} or ${role_assignment} block, " +
			"or set ${allow_empty} if the checks come from a collection that may be empty")
	}
	for _, v := range s.vaults.Values() {
		for _, kind := range v.objects.Items {
			if v.url.Get() != nil && azureaccess.IsManagedHSM(v.url.Get()) && kind.Or("keys") != "keys" {
				kind.Errorf(`a Managed HSM holds only keys. Use objects = ["keys"]`)
			}
		}
	}
}

type vault struct {
	url     config.Value[*url.URL]
	objects config.List[string]
}

func (v *vault) arguments() []config.Argument {
	return []config.Argument{
		config.String(&v.url, "url", azureaccess.ParseServiceURL, "The vault's `vault_uri`.").Required(),
		config.Strings(&v.objects, "objects", config.OneOf(slices.Sorted(maps.Keys(azureaccess.VaultObjects))...),
			"Any of `secrets`, `keys` and `certificates`. Defaults to `secrets`, or to `keys` for a Managed HSM.").NonEmpty(),
	}
}

func (v vault) kinds() []string {
	switch {
	case len(v.objects.Items) > 0:
		return config.Distinct(v.objects.Values())
	case azureaccess.IsManagedHSM(v.url.Get()):
		return []string{"keys"}
	}
	return []string{"secrets"}
}

type container struct {
	url              config.Value[azureaccess.Container]
	write, mustExist config.Value[bool]
}

func (c *container) arguments() []config.Argument {
	return []config.Argument{
		config.String(&c.url, "url", azureaccess.ParseContainer,
			"The container's blob or dfs URL, or `abfss://`. A path inside it is ignored.").Required(),
		config.Bool(&c.write, "write", "Also put an empty blob under a random name, and delete it."),
		config.Bool(&c.mustExist, "must_exist", "Set to `false` if the container is created after the gate. Storage's answer that "+
			"it is missing then passes too, which is an indirect check. Defaults to `true`."),
	}
}

type store struct{ url config.Value[*url.URL] }

func (s *store) arguments() []config.Argument {
	return []config.Argument{config.String(&s.url, "url", azureaccess.ParseServiceURL, "The store's `endpoint`.").Required()}
}

type assignment struct {
	id                   config.Value[azure.ResourceID]
	actions, dataActions config.List[string]
}

func (a *assignment) arguments() []config.Argument {
	return []config.Argument{
		config.String(&a.id, "id", azureaccess.ParseRoleAssignmentID, "The role assignment's id.").Required(),
		config.Strings(&a.actions, "actions", action,
			"Actions to ask about. Without this or `data_actions`, a few are taken from the role.").NonEmpty(),
		config.Strings(&a.dataActions, "data_actions", action, "Data actions to ask about.").NonEmpty(),
	}
}

func action(given string) (string, error) {
	name, err := config.NonBlank(given)
	if err == nil && (strings.Contains(name, "*") || !strings.Contains(name, "/")) {
		err = errors.New("it must be one action with no wildcard, such as Microsoft.KeyVault/vaults/keys/wrap/action")
	}
	return name, err
}
