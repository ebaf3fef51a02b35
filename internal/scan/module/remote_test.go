package module_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

func TestLoadReadsInstalledModules(t *testing.T) {
	enterTree(t, map[string]string{
		"root/main.tf": `module "near" { source = "../lib" }`,
		"lib/main.tf":  `module "far" { source = "a/b/c" }` + "\n" + loadedSleep,
		"root/.terraform/modules/modules.json": `{"Modules": [
			{"Key": "", "Source": "", "Dir": "."},
			{"Key": "near", "Source": "../lib", "Dir": "../lib"},
			{"Key": "near.far", "Source": "registry.terraform.io/a/b/c", "Dir": ".terraform/modules/far"},
			{"Key": "near.far.sub", "Source": "./sub", "Dir": ".terraform/modules/far/sub"},
			{"Key": "near.far.sub.last", "Source": "registry.terraform.io/d/e/f", "Dir": ".terraform/modules/last"}]}`,
		"root/.terraform/modules/far/main.tf":     `module "sub" { source = "./sub" }`,
		"root/.terraform/modules/far/sub/main.tf": `module "last" { source = "d/e/f" }`,
		"root/.terraform/modules/last/main.tf":    loadedSleep,
		"root/.terraform/modules/last/bad.tf":     "{",
	})
	modules, problems := mustLoad(t, ".")
	testenv.Equal(t, problems, "")
	testenv.Equal(t, listScanned(modules), "lib/main.tf root/main.tf")
	far := modules[0].Children["far"]
	testenv.Equal(t, far.Calls[0], modules[0].Blocks[0])
	last := far.Children["sub"].Children["last"]
	testenv.Equal(t, filepath.ToSlash(last.Dir), "root/.terraform/modules/last")
	testenv.Equal(t, last.Scanned, false)
	testenv.Equal(t, last.Incomplete, true)

	for blockType, want := range map[string]int{"resource": 5, "data": 2} {
		options := module.Options{NeedsRemote: func(block *module.Block) bool { return block.Type == blockType }}
		modules, _, err := options.Load([]string{"."})
		testenv.NoError(t, err)
		testenv.Equal(t, len(modules), want)
	}
}

func TestLoadTrustsAnInstalledModuleOnlyIfItIsTheOneCalled(t *testing.T) {
	const registry, git = "registry.terraform.io/a/b/c", "git::https://example.com/a/b.git"
	for _, test := range []struct {
		call, override, recorded string
		trusted                  bool
	}{
		{`source = "a/b/c"`, "", registry, true},
		{`source = "a/b/c"`, "", "registry.opentofu.org/a/b/c", true},
		{`source = "a/b/c//d"`, "", registry + "//d", true},
		{`source = "a/b/c"` + "\n" + `version = "~> 1.2"`, "", registry, true},
		{`source = "github.com/a/b//c?ref=v/1"`, "", "git::https://github.com/a/b.git//c?ref=v%2F1", true},
		{`source = "git@example.com:a/b.git"`, "", "git::ssh://git@example.com/a/b.git", true},
		{`source = "x/y/z"`, `source = "a/b/c"`, registry, true},
		{`source = "a/b/c"`, `source = "x/y/z"`, registry, false},
		{`source = "a/b/c"`, `version = "2.0.0"`, registry, false},
		{`source = "a/b/c"` + "\n" + `version = "1.2.0"`, "", registry, false},
		{`source = "a/b/c"` + "\n" + `version = var.v`, "", registry, false},
		{`source = "a/b/c//d"`, "", registry, false},
		{`source = "example.com/a/b/c"`, "", registry, false},
		{`source = "` + git + `?ref=v2"`, "", git + "?ref=v1", false},
		{`source = "./gone"`, "", "./gone", false},
		{`source = var.source`, "", "", false},
	} {
		enterTree(t, map[string]string{
			"main.tf":       "module \"m\" {\n" + test.call + "\n}",
			"a_override.tf": "module \"m\" {\n" + test.override + "\n}",
			".terraform/modules/modules.json": fmt.Sprintf(
				`{"Modules": [{"Key": "m", "Source": %q, "Version": "1.3.0", "Dir": ".terraform/modules/m"}]}`,
				test.recorded),
			".terraform/modules/m/main.tf": loadedSleep,
		})
		modules, problems := mustLoad(t, ".")
		testenv.Equal(t, problems, "")
		if trusted := modules[0].Children["m"] != nil; trusted != test.trusted {
			t.Errorf("%+v: trusted is %t", test, trusted)
		}
	}
}

func TestLoadPassesOverABrokenManifest(t *testing.T) {
	enterTree(t, map[string]string{"x.tf": `module "m" { source = "a/b/c" }`, ".terraform/modules/modules.json": "{"})
	modules, problems := mustLoad(t, ".")
	testenv.Equal(t, problems, "")
	testenv.Equal(t, len(modules), 1)
}
