package checks

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Privilege is written as the API writes it, such as CREATE_CATALOG.
type Privilege = string

// AllPrivileges stands for most of an object's privileges.
const AllPrivileges Privilege = "ALL_PRIVILEGES"

const manage, createLocation Privilege = "MANAGE", "CREATE_EXTERNAL_LOCATION"

// companions gives the privilege without which another does nothing on the same object.
var companions = map[Privilege]Privilege{"MODIFY": "SELECT", "WRITE_FILES": "READ_FILES"}

var privilegeName = regexp.MustCompile(`^[A-Z]+(_[A-Z]+)*$`)

// ParsePrivilege takes SQL's spelling too, and any letter case.
func ParsePrivilege(text string) (Privilege, error) {
	name := strings.ToUpper(strings.Join(strings.Fields(text), "_"))
	if !privilegeName.MatchString(name) {
		return "", errors.New("it must be one privilege, such as CREATE_CATALOG or USE SCHEMA")
	}
	return name, nil
}

// SecurableType is a kind of Unity Catalog object, by the API's name for it.
type SecurableType string

// The types that a grant can be on.
const (
	OnMetastore         SecurableType = "metastore"
	OnCatalog           SecurableType = "catalog"
	OnSchema            SecurableType = "schema"
	OnTable             SecurableType = "table"
	OnVolume            SecurableType = "volume"
	OnExternalLocation  SecurableType = "external_location"
	OnStorageCredential SecurableType = "storage_credential"
)

// privilegeModel is what Databricks documents for a type.
type privilegeModel struct {
	// collection is the API that gives an object's owner.
	collection string
	// form shows the parts of a full name, for the types that are in a catalog.
	form   string
	parent SecurableType
	// use is needed for any work in the object.
	use Privilege
	// own act on the object itself. Both its owner and ALL_PRIVILEGES have them.
	own []Privilege
	// passedDown act on its children. ALL_PRIVILEGES has them, but ownership is not inherited.
	passedDown []Privilege
	// byNameOnly come neither with ownership nor with ALL_PRIVILEGES.
	byNameOnly []Privilege
}

var (
	inSchema = []Privilege{"USE_SCHEMA", "CREATE_TABLE", "CREATE_VOLUME", "CREATE_FUNCTION", "CREATE_MODEL",
		"CREATE_MATERIALIZED_VIEW"}
	onData = []Privilege{"SELECT", "MODIFY", "REFRESH", "EXECUTE", "READ_VOLUME", "WRITE_VOLUME"}
)

var privilegeModels = map[SecurableType]privilegeModel{
	OnMetastore: {own: []Privilege{"CREATE_CATALOG", "CREATE_CLEAN_ROOM", "CREATE_CONNECTION", "CREATE_EXTERNAL_LOCATION",
		"CREATE_PROVIDER", "CREATE_RECIPIENT", "CREATE_SERVICE_CREDENTIAL", "CREATE_SHARE", "CREATE_STORAGE_CREDENTIAL",
		"MANAGE_ALLOWLIST", "SET_SHARE_PERMISSION", "USE_MARKETPLACE_ASSETS", "USE_PROVIDER", "USE_RECIPIENT", "USE_SHARE"}},
	OnCatalog: {collection: "catalogs", form: "CATALOG", parent: OnMetastore, use: "USE_CATALOG",
		own:        []Privilege{"USE_CATALOG", "CREATE_SCHEMA", "BROWSE", "APPLY_TAG"},
		passedDown: slices.Concat(inSchema, onData), byNameOnly: []Privilege{"EXTERNAL_USE_SCHEMA"}},
	OnSchema: {collection: "schemas", form: "CATALOG.SCHEMA", parent: OnCatalog, use: "USE_SCHEMA",
		own:        append([]Privilege{"APPLY_TAG"}, inSchema...),
		passedDown: onData, byNameOnly: []Privilege{"EXTERNAL_USE_SCHEMA"}},
	OnTable: {collection: "tables", form: "CATALOG.SCHEMA.TABLE", parent: OnSchema,
		own: []Privilege{"SELECT", "MODIFY", "REFRESH", "APPLY_TAG"}},
	OnVolume: {collection: "volumes", form: "CATALOG.SCHEMA.VOLUME", parent: OnSchema,
		own: []Privilege{"READ_VOLUME", "WRITE_VOLUME", "APPLY_TAG"}},
	OnExternalLocation: {collection: "external-locations", parent: OnMetastore,
		own: []Privilege{"BROWSE", "READ_FILES", "WRITE_FILES", "CREATE_EXTERNAL_TABLE", "CREATE_EXTERNAL_VOLUME",
			"CREATE_FOREIGN_SECURABLE", "CREATE_MANAGED_STORAGE"},
		byNameOnly: []Privilege{"EXTERNAL_USE_LOCATION"}},
	OnStorageCredential: {collection: "storage-credentials", parent: OnMetastore,
		own: []Privilege{"READ_FILES", "WRITE_FILES", "CREATE_EXTERNAL_TABLE", "CREATE_EXTERNAL_LOCATION"}},
}

// Privileges lists those that are known to apply to the type.
func (t SecurableType) Privileges() []Privilege {
	model := privilegeModels[t]
	known := slices.Concat(model.own, model.passedDown, model.byNameOnly, []Privilege{"READ_METADATA"})
	if t != OnMetastore {
		known = append(known, AllPrivileges, manage)
	}
	return known
}

// isNew says that no type has the privilege, so Databricks may have added it. Then an owner has it, and so does ALL_PRIVILEGES.
func isNew(p Privilege) bool {
	for kind := range privilegeModels {
		if slices.Contains(kind.Privileges(), p) {
			return false
		}
	}
	return !strings.HasPrefix(p, "EXTERNAL_USE_") // These are granted only by name.
}

func (t SecurableType) inAllPrivileges(p Privilege) bool {
	model := privilegeModels[t]
	return t != OnMetastore && (slices.Contains(model.own, p) || slices.Contains(model.passedDown, p) || isNew(p))
}

// ownerHas says whether the owner of an object of the type needs no grant of the privilege.
func (t SecurableType) ownerHas(p Privilege) bool {
	model := privilegeModels[t]
	return slices.Contains(model.own, p) || isNew(p) || t.parentsOwnerHas(p) || (p == AllPrivileges && model.passedDown == nil)
}

// parentsOwnerHas is ownerHas for the owner of any parent, which a metastore admin is.
func (t SecurableType) parentsOwnerHas(p Privilege) bool {
	return p == manage || p == "READ_METADATA" || (t == OnStorageCredential && p == createLocation)
}

// Securable is one object. A metastore with no name is the workspace's.
type Securable struct {
	Type SecurableType
	Name string
}

// Parse reads a full name, with or without SQL's backticks.
func (t SecurableType) Parse(text string) (Securable, error) {
	parts, form := strings.Split(strings.TrimSpace(text), "."), privilegeModels[t].form
	for i, part := range parts {
		parts[i] = strings.Trim(part, "`")
	}
	name := strings.Join(parts, ".")
	switch {
	case strings.Trim(name, ". ") == "":
		return Securable{}, errors.New("it has no name in it")
	case form != "" && (len(parts) != strings.Count(form, ".")+1 || slices.Contains(parts, "")):
		return Securable{}, fmt.Errorf("it must have the form %s", form)
	}
	return Securable{t, name}, nil
}

func (s Securable) String() string {
	return strings.TrimSpace(strings.ReplaceAll(string(s.Type), "_", " ") + " " + s.Name)
}

// lineage is the object and then its parents, up to the metastore.
func (s Securable) lineage() []Securable {
	switch parent := privilegeModels[s.Type].parent; parent {
	case "":
		return []Securable{s}
	case OnMetastore:
		return []Securable{s, {Type: OnMetastore}}
	default:
		return append([]Securable{s}, Securable{parent, s.Name[:strings.LastIndex(s.Name, ".")]}.lineage()...)
	}
}
