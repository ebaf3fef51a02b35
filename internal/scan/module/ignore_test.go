package module_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestIgnoreComments(t *testing.T) {
	const misplaced = "has no effect. Put it on a line of its own above a top-level block"
	for _, test := range []struct{ before, reason, problem string }{
		{"# readiness:ignore it reboots\n", "it reboots", ""},
		{"  //Readiness:Ignore: it reboots \n", "it reboots", ""},
		{"/* readiness:ignore it reboots */\n", "it reboots", ""},
		{"locals {}\n# a\n# readiness:ignore é\n// b\n/* c\n\n*/\n", "é", ""},
		{"# readiness:ignored x\n# see readiness:ignore\n", "", ""},
		{"locals {\na = <<E\n# readiness:ignore x\nE\n}\n", "", ""},
		{"\n# readiness:ignore \n# why\n", "", "x.tf:2 This readiness:ignore has no effect, since it gives no reason"},
		{"# readiness:ignore x\n\n", "", misplaced},
		{"/* readiness:ignore x */\n\n", "", misplaced},
		{"locals {} # readiness:ignore x\n", "", misplaced},
		{"locals {\n# readiness:ignore x\na {}\n}\n", "", misplaced},
	} {
		source := test.before + loadedSleep
		for _, source := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
			enterTree(t, map[string]string{"x.tf": source})
			modules, problems := mustLoad(t, ".")
			blocks := modules[0].Blocks
			if got := blocks[len(blocks)-1].Ignored; got != test.reason || (problems == "") != (test.problem == "") {
				t.Errorf("%q has the reason %q and the problems %q", source, got, problems)
			}
			testenv.Contains(t, problems, test.problem)
		}
	}
}

func TestAnIgnoreCommentAtTheEndIsAProblemOnlyInAScannedFile(t *testing.T) {
	enterTree(t, map[string]string{"x.tf": loadedSleep + "# readiness:ignore x", "y.tf": "# readiness:ignore x\n"})
	_, problems := mustLoad(t, "x.tf")
	testenv.Contains(t, problems, "x.tf:4 This readiness:ignore has no effect")
	testenv.Lacks(t, problems, "y.tf")
}
