//go:build unix

package write_test

import (
	"errors"
	"os"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

func TestFilesThatCannotBeReplaced(t *testing.T) {
	link := func() error { return os.Symlink("../dev/wait.tf", "prod/wait.tf") }
	moveTo := func(path string) error {
		return errors.Join(os.Rename("dev/wait.tf", path), os.Symlink("../"+path, "dev/wait.tf"))
	}
	for name, test := range map[string]struct {
		setup      func() error
		scan, want string
	}{
		"read-only": {func() error { return os.Chmod("dev/versions.tf", 0o400) }, "dev",
			"dev/versions.tf would have to change, but it is read-only."},
		"a hard link":       {func() error { return os.Link("dev/wait.tf", "prod/wait.tf") }, "dev", "hard link"},
		"a link from prod":  {link, "dev", "one file with prod/wait.tf"},
		"a link to prod":    {func() error { return moveTo("prod/wait.tf") }, "dev", "one file with prod/wait.tf"},
		"both are in sight": {link, ".", ""},
		"prod is declined": {func() error { return errors.Join(link(), os.Chmod("prod/versions.tf", 0o400)) }, ".",
			"would have to change"},
		"a link out of the repository": {func() error {
			return errors.Join(moveTo("wait"),
				os.Mkdir("dev/.git", 0o700))
		},
			"dev", "a link to wait, whose other users cannot be seen"},
	} {
		t.Run(name, func(t *testing.T) {
			const settings = "terraform {\n}\n"
			model := load(t, files{"dev/wait.tf": sleep, "dev/versions.tf": settings, "prod/versions.tf": settings})[0]
			testenv.NoError(t, test.setup())
			modules, _, err := module.Load([]string{test.scan})
			testenv.NoError(t, err)
			var waits []*advice.Wait
			for _, m := range modules {
				w := *model
				w.Block = m.Index().Node("time_sleep.a").Block
				waits = append(waits, &w)
			}
			rewrite.Options{}.Assess(waits)
			for _, w := range waits {
				testenv.Equal(t, w.Rewritable, test.want == "")
				testenv.Contains(t, w.Obstacle, test.want)
			}
			edits, _, err := rewrite.Options{}.Plan(waits)
			testenv.NoError(t, err)
			testenv.NoError(t, rewrite.Apply(edits))
			testenv.Equal(t, read(t, "dev/wait.tf") == sleep, test.want != "")
		})
	}
}
