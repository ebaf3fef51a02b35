package write

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"

	"terraform-provider-readiness/internal/scan/module"
)

// oldestTerraform is the first that the provider supports.
const oldestTerraform = "1.9"

var versionNumber = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// versionLimit is one required_version.
type versionLimit struct {
	file        *module.File
	constraints version.Constraints
}

func (l versionLimit) String() string {
	return fmt.Sprintf("required_version = %q in %s", l.constraints, l.file.Path)
}

// limitsOf leaves out what Terraform would refuse anyway.
func limitsOf(mod *module.Module) (limits []versionLimit) {
	isOverridden := false
	for _, block := range mod.Blocks {
		if block.Type != "terraform" {
			continue
		}
		text, _ := module.Constant(block.Attribute("required_version"))
		switch constraints, err := version.NewConstraint(text); {
		case err != nil:
		case block.File.IsOverride:
			limits, isOverridden = []versionLimit{{block.File, constraints}}, true
		case !isOverridden:
			limits = append(limits, versionLimit{block.File, constraints})
		}
	}
	return limits
}

// allowsRecent says whether the limits together allow a Terraform that is new enough.
// A range that holds any version holds one of its bounds, or the version after one.
func allowsRecent(limits []versionLimit) bool {
	bounds := []string{oldestTerraform}
	for _, limit := range limits {
		bounds = append(bounds, versionNumber.FindAllString(limit.constraints.String(), -1)...)
	}
	oldest := version.Must(version.NewVersion(oldestTerraform))
	for _, bound := range slices.Compact(slices.Sorted(slices.Values(bounds))) {
		at, err := version.NewVersion(bound)
		if err != nil {
			continue
		}
		n := at.Segments64()
		next, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2]+1))
		for _, v := range []*version.Version{at.Core(), next} {
			forbids := func(l versionLimit) bool { return !l.constraints.Check(v) }
			if err == nil && !v.LessThan(oldest) && !slices.ContainsFunc(limits, forbids) {
				return true
			}
		}
	}
	return false
}

// forbidding is a limit of the module or of its callers that rules out the provider, or empty.
func (p *planner) forbidding(m *module.Module) string {
	if limit, isKnown := p.limits[m]; isKnown {
		return limit
	}
	p.limits[m] = ""
	if limits := limitsOf(m); !allowsRecent(limits) {
		p.limits[m] = limits[0].String()
	}
	for _, call := range m.Calls {
		p.limits[m] = cmp.Or(p.limits[m], p.forbidding(call.File.Module))
	}
	return p.limits[m]
}
