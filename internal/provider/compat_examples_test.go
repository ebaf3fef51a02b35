//go:build compat

package provider_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// realProviders holds the pinned providers under their true versions, so that an example's version constraint counts.
type realProviders string

func newRealProviders(t *testing.T) realProviders {
	mirror := t.TempDir()
	for _, name := range []string{"aws", "azurerm", "time"} {
		binary := testenv.Tool(t, "terraform-provider-"+name)
		_, version, _ := strings.Cut(filepath.Base(binary), "_v")
		for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			dir := filepath.Join(mirror, registry, "hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH)
			testenv.NoError(t, os.MkdirAll(dir, 0o750))
			testenv.NoError(t, os.Symlink(binary, filepath.Join(dir, filepath.Base(binary))))
		}
	}
	return realProviders(mirror)
}

// project writes the files and runs init. The test fails if the CLI or a provider calls out.
func (r realProviders) project(t *testing.T, files map[string]string) *testenv.Project {
	t.Helper()
	proxy := testenv.Started(t, sim.NewServer(nil))
	t.Cleanup(func() { testenv.Equal(t, proxy.Count(""), 0) })

	project := testenv.BareProject(t, "")
	project.Env = []string{"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL}
	project.Write("versions.tf", "")
	for name, content := range files {
		testenv.NoError(t, os.MkdirAll(filepath.Join(project.Dir, filepath.Dir(name)), 0o750))
		project.Write(name, content)
	}
	project.Run("init", "-plugin-dir="+string(r), "-plugin-dir="+filepath.Join(os.Getenv("HOME"), "mirror"))
	return project
}

// exampleSources has each example by its path. A main.tf or provider.tf is whole. The rest, and the README's block,
// are fragments.
func exampleSources(t *testing.T) (whole, fragments map[string]string) {
	root := os.DirFS(testenv.Repository())
	readme := regexp.MustCompile("(?s)```terraform\n(.*?)```").FindSubmatch(made(fs.ReadFile(root, "README.md")))
	whole, fragments = map[string]string{}, map[string]string{"README.tf": string(readme[1])}
	testenv.NoError(t, fs.WalkDir(root, "examples", func(name string, _ fs.DirEntry, err error) error {
		switch {
		case strings.HasPrefix(name, "examples/demo/lag/"): // It needs the test provider, and make demo applies it.
		case path.Base(name) == "main.tf" || path.Base(name) == "provider.tf":
			whole[name] = string(made(fs.ReadFile(root, name)))
		case path.Ext(name) == ".tf":
			fragments[name] = string(made(fs.ReadFile(root, name)))
		}
		return err
	}))
	return whole, fragments
}

// edited fails if the text to replace is gone, since the test would then make no mistake.
func edited(t *testing.T, source, right, wrong string) string {
	t.Helper()
	if !strings.Contains(source, right) {
		t.Errorf("the example no longer has %q", right)
	}
	return strings.Replace(source, right, wrong, 1)
}

// Only validate runs, since a plan would sign in to the clouds.
func TestCompatWholeExamplesAreValid(t *testing.T) {
	t.Parallel()
	providers := newRealProviders(t)
	whole, _ := exampleSources(t)
	project := func(t *testing.T, source string) *testenv.Project {
		example := parseExample(t, source)
		testenv.NoError(t, example.checkSources())
		return providers.project(t, map[string]string{"main.tf": example.withStandIns(nil)})
	}
	for name, source := range whole {
		t.Run(name, func(t *testing.T) { testenv.Lacks(t, project(t, source).Run("validate"), "Warning") })
	}

	aws, azure := whole["examples/aws-workspace/main.tf"], whole["examples/azure-teardown/main.tf"]
	t.Run("a wrong argument and a missing resource are caught", func(t *testing.T) {
		source := edited(t, azure, "address_space ", "address_spaces ") + `output "o" { value = azurerm_subnet.absent.id }`
		testenv.Contains(t, project(t, source).Fail("validate"), `"address_spaces" is not expected`, "undeclared resource")
	})
	t.Run("a cycle through the Databricks provider is caught", func(t *testing.T) {
		source := edited(t, aws, "provider         = databricks.account\n  credentials_name", "credentials_name")
		testenv.Contains(t, project(t, source).Fail("validate"), "Cycle")
	})
	t.Run("a missing source is caught", func(t *testing.T) {
		source := edited(t, aws, `databricks = { source = "databricks/databricks" }`, "")
		testenv.Contains(t, fmt.Sprint(parseExample(t, source).checkSources()), "lacks databricks/databricks")
	})
}

func TestCompatExampleFragmentsAreValid(t *testing.T) {
	t.Parallel()
	providers := newRealProviders(t)
	_, fragments := exampleSources(t)

	var schemas providerSchemas
	const everyProvider = testenv.Requirement + "provider \"aws\" {}\nprovider \"azurerm\" {}\nprovider \"time\" {}\n"
	show, output := providers.project(t, map[string]string{"main.tf": everyProvider}).Command("providers")
	show.Args = []string{show.Path, "providers", "schema", "-json"}
	testenv.NoError(t, show.Run())
	testenv.NoError(t, json.Unmarshal(output.Bytes(), &schemas))

	// Each is a module of one project, so that the large providers start once.
	project := func(t *testing.T, fragments map[string]string) *testenv.Project {
		files := map[string]string{"main.tf": testenv.Requirement}
		for name, source := range fragments {
			if strings.HasPrefix(name, "examples/actions/") && testenv.IsOpenTofu() {
				continue
			}
			dir := strings.TrimSuffix(name, ".tf")
			example, inputs := parseExample(t, source), ""
			for _, block := range example.blocks {
				if block.Type == "variable" {
					inputs += block.Labels[0] + " = null\n"
				}
			}
			files["main.tf"] += fmt.Sprintf("module \"m%d\" {\nsource = \"./%s\"\n%s}\n", len(files), dir, inputs)
			files[dir+"/main.tf"] = example.withStandIns(&schemas)
			files[dir+"/versions.tf"] = testenv.Requirement
		}
		return providers.project(t, files)
	}
	testenv.Lacks(t, project(t, fragments).Run("validate"), "Warning")

	t.Run("wrong names are caught", func(t *testing.T) {
		const folder = "examples/resources/readiness_"
		testenv.Contains(t, project(t, map[string]string{
			"azurerm": edited(t, fragments[folder+"access_gate/resource.tf"], ".vault_uri", ".vault_url"),
			"aws":     edited(t, fragments[folder+"mount_cluster/resource.tf"], "lake.bucket", "lake.bucket_name"),
			"nested":  edited(t, fragments[folder+"workspace_gate/private-link.tf"], ".private_ip_address", ".private_ip"),
			"ours":    edited(t, fragments[folder+"workspace_gate/storage.tf"], ".provider_host", ".provider_url"),
			"type":    edited(t, fragments[folder+"workspace_gate/aws.tf"], "aws_s3_bucket_policy", "aws_bucket_policy"),
		}).Fail("validate"), `named "vault_url"`, `named "bucket_name"`, `named "private_ip"`, `named "provider_url"`,
			`"aws_bucket_policy" "root"`)
	})
}
