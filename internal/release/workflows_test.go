package release_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

// An action's owner can move a tag, and the release workflow holds the signing key.
func TestWorkflowsPinEveryActionByCommit(t *testing.T) {
	uses := regexp.MustCompile(`\buses["']?\s*:.*`)
	pinned := regexp.MustCompile(`^uses: [\w./-]+@[0-9a-f]{40} # v\d+\.\d+\.\d+\s*$`)

	workflows, err := filepath.Glob(filepath.Join(testenv.Repository(), ".github", "workflows", "*"))
	testenv.NoError(t, err)
	actions := 0
	for _, workflow := range workflows {
		content, err := os.ReadFile(workflow)
		testenv.NoError(t, err)
		for _, line := range uses.FindAllString(string(content), -1) {
			actions++
			if !pinned.MatchString(line) {
				t.Errorf("%s has %q; write it as uses: OWNER/NAME@COMMIT # vX.Y.Z", filepath.Base(workflow), line)
			}
		}
	}
	testenv.AtLeast(t, actions, 1)
}
