package plan

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Archive is what a saved plan holds beyond its JSON. That format is private, so anything unexpected is an error.
type Archive struct {
	// State is the one that the plan was made from.
	State State
	// Ephemeral names the variables whose values no plan keeps.
	Ephemeral []string
	// files has the configuration and the lock file.
	files map[string][]byte
}

// State is the part of a state file that tells it from another, and its outputs.
type State struct {
	Lineage string
	Serial  uint64
	Outputs map[string]struct{ Value any }
}

// ParseState reads a state file, which is empty before the first write.
func ParseState(text []byte) (State, error) {
	var s State
	if len(bytes.TrimSpace(text)) > 0 && decode(text, &s) != nil {
		return s, errors.New("the state is not in a known format")
	}
	return s, nil
}

var errArchive = errors.New("the plan file is encrypted, belongs to a remote run or has an unknown format, so no other can be compared with it")

// Open reads a saved plan.
func Open(content []byte) (*Archive, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, errArchive
	}
	a := &Archive{files: map[string][]byte{}}
	for _, file := range archive.File {
		if strings.HasPrefix(file.Name, "tfconfig/") || file.Name == ".terraform.lock.hcl" {
			if a.files[file.Name], err = fs.ReadFile(archive, file.Name); err != nil {
				return nil, errArchive
			}
		}
	}
	state, err := fs.ReadFile(archive, "tfstate")
	if err != nil || a.files[moduleList] == nil {
		return nil, errArchive
	}
	for name, text := range a.files {
		if path.Dir(name) == "tfconfig/m-" && bytes.Contains(text, []byte("ephemeral")) {
			a.Ephemeral = append(a.Ephemeral, ephemeralVariables(name, text)...)
		}
	}
	a.State, err = ParseState(state)
	return a, err
}

const moduleList = "tfconfig/modules.json"

// ephemeralVariables reads a file that Terraform has accepted already. Terraform's JSON does not mark such variables.
func ephemeralVariables(name string, text []byte) (names []string) {
	parse := hclparse.NewParser().ParseHCL
	if strings.HasSuffix(name, ".json") {
		parse = hclparse.NewParser().ParseJSON
	}
	file, _ := parse(text, name)
	content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "variable", LabelNames: []string{"name"}}}})
	for _, block := range content.Blocks {
		body, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "ephemeral"}}})
		if attribute := body.Attributes["ephemeral"]; attribute != nil {
			value, _ := attribute.Expr.Value(nil)
			if flag, err := convert.Convert(value, cty.Bool); err == nil && flag.RawEquals(cty.True) {
				names = append(names, block.Labels[0])
			}
		}
	}
	return names
}

// Admits checks that a new plan has the same configuration and providers, and was made from the state that the last apply left.
func (a *Archive) Admits(next *Archive, left State) error {
	names := slices.Concat(slices.Collect(maps.Keys(a.files)), slices.Collect(maps.Keys(next.files)))
	slices.Sort(names)
	for _, name := range names {
		if !bytes.Equal(a.files[name], next.files[name]) {
			return fmt.Errorf("the configuration has changed since the plan was approved: %s", path.Base(name))
		}
	}
	if a.State.Lineage != "" && a.State.Lineage != left.Lineage {
		return errors.New("this folder's state is not the one that the plan was made for")
	}
	// A state that was never written has no lasting lineage.
	if next.State.Serial != left.Serial || (left.Serial > 0 && next.State.Lineage != left.Lineage) {
		return errors.New("something else has written the state since the failure")
	}
	return nil
}

// Values gives the variables that a new plan must be made with.
func (p *Plan) Values(ephemeral []string) map[string]any {
	values := map[string]any{}
	for name, variable := range p.Variables {
		if !slices.Contains(ephemeral, name) {
			values[name] = variable.Value
		}
	}
	return values
}
