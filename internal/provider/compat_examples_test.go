//go:build compat

package provider_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/testenv"
)

// standAlone returns a block's body with each reference made unknown, and without the arguments that Terraform itself reads.
func standAlone(source []byte, body *hclsyntax.Body) string {
	var text strings.Builder
	for name, attribute := range body.Attributes {
		if slices.Contains([]string{"depends_on", "count", "for_each", "provider", "alias"}, name) {
			continue
		}
		references := attribute.Expr.Variables()
		slices.SortFunc(references, func(a, b hcl.Traversal) int { return a.SourceRange().Start.Byte - b.SourceRange().Start.Byte })
		at := attribute.SrcRange.Start.Byte
		for _, reference := range references {
			fmt.Fprintf(&text, "%sterraform_data.later.output", source[at:reference.SourceRange().Start.Byte])
			at = reference.SourceRange().End.Byte
		}
		fmt.Fprintf(&text, "%s\n", source[at:attribute.SrcRange.End.Byte])
	}
	for _, block := range body.Blocks {
		fmt.Fprintf(&text, "%s {\n%s}\n", block.Type, standAlone(source, block.Body))
	}
	return text.String()
}

func TestCompatExamplesFitTheSchema(t *testing.T) {
	t.Parallel()
	root := os.DirFS(testenv.Repository())
	sources := map[string][]byte{"README.md": regexp.MustCompile("(?s)```terraform\n(.*?)```").FindSubmatch(made(fs.ReadFile(root, "README.md")))[1]}
	testenv.NoError(t, fs.WalkDir(root, "examples", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".tf" {
			sources[path], err = fs.ReadFile(root, path)
		}
		return err
	}))

	project, blocks := testenv.NewProject(t, `resource "terraform_data" "later" {}`), 0
	for path, source := range sources {
		file, problems := hclsyntax.ParseConfig(source, path, hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatal(problems)
		}
		var config string
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if len(block.Labels) == 0 || !strings.HasPrefix(block.Labels[0], "readiness") || (block.Type == "action" && testenv.IsOpenTofu()) {
				continue
			}
			blocks++
			head := fmt.Sprintf("%s %q \"b%d\" {\n", block.Type, block.Labels[0], blocks)
			if block.Type == "provider" { // It is validated only if something uses it.
				head = fmt.Sprintf("resource \"readiness_workspace_gate\" \"b%d\" {\nprovider = readiness.b%[1]d\nhost = \"h\"\n}\nprovider \"readiness\" {\nalias = \"b%[1]d\"\n", blocks)
			}
			config += head + standAlone(source, block.Body) + "}\n"
		}
		project.Write(strings.ReplaceAll(path, "/", "-")+".tf", config)
	}
	testenv.Equal(t, blocks > len(sources), true)
	testenv.Lacks(t, project.Run("validate"), "Warning")
}
