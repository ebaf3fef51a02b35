package rewrite

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"

	"terraform-provider-readiness/internal/scan/module"
)

// oldestTerraform is the first that can move a sleep to a gate.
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

// allowed says whether the limits together allow a Terraform that is too old, and one that is new enough.
// A range that holds any version holds one of its bounds, or the version after one.
func allowed(limits []versionLimit) (old, recent bool) {
	bounds := []string{"0", oldestTerraform}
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
			if err == nil && !slices.ContainsFunc(limits, forbids) {
				old, recent = old || v.LessThan(oldest), recent || !v.LessThan(oldest)
			}
		}
	}
	return old, recent
}

// versionVerdict is what the limits of all the modules under one root come to. At most one field is set.
type versionVerdict struct{ forbidding, loose *versionLimit }

func (known targets) verdictOf(root *module.Module) versionVerdict {
	verdict, isKnown := known.versions[root]
	if isKnown {
		return verdict
	}
	var limits []versionLimit
	for _, mod := range closure(root, calledBy) {
		limits = append(limits, limitsOf(mod)...)
	}
	if old, recent := allowed(limits); !recent {
		culprit := slices.IndexFunc(limits, func(l versionLimit) bool {
			_, recent := allowed([]versionLimit{l})
			return !recent
		})
		verdict.forbidding = &limits[max(culprit, 0)]
	} else if old && len(limits) > 0 {
		verdict.loose = &limits[0]
	}
	known.versions[root] = verdict
	return verdict
}

// checkVersions returns an obstacle if a root cannot run the provider, or else a warning if one may be unable to.
func (known targets) checkVersions(mod *module.Module) (obstacle, warning string) {
	const needs = "The provider needs Terraform " + oldestTerraform + " or later, and "
	for _, root := range rootsOf(mod) {
		if verdict := known.verdictOf(root); verdict.forbidding != nil {
			return needs + verdict.forbidding.String() + " forbids that.", ""
		} else if verdict.loose != nil && warning == "" {
			warning = needs + verdict.loose.String() + " allows older ones too. Raise it."
		}
	}
	return "", warning
}
