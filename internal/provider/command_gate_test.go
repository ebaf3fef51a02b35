//go:build unix

package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func commandExample(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(testenv.Repository(), "examples/resources/readiness_command_gate", name))
	testenv.NoError(t, err)
	return string(content)
}

func TestACommandRunsOnlyWhenItsGateWaits(t *testing.T) {
	t.Parallel()
	const gate = `resource "readiness_command_gate" %q {
  command    = ["sh", "-c", "printf %%s $MARK$TF_PLUGIN_MAGIC_COOKIE$PLUGIN_PROTOCOL_VERSIONS >>runs"]
  env        = { MARK = %q }
  stable_for = "0s"
  %s
}
`
	last := fmt.Sprintf(gate, "last", "z", `when = "destroy"`)
	project := testenv.NewProject(t, last+fmt.Sprintf(gate, "first", "a", ""))
	project.Run("apply")
	project.Write("main.tf", last+fmt.Sprintf(gate, "first", "a", `min_wait = "1h"`))
	project.Run("apply")
	project.Write("main.tf", last+fmt.Sprintf(gate, "first", "b", ""))
	project.Run("apply")
	project.Run("destroy")
	testenv.Equal(t, project.Read("runs"), "abz")
}

func TestTheAWSRecipeReadsTheCLIsJSON(t *testing.T) {
	t.Parallel()
	aws := testenv.File(t, "aws", `#!/bin/sh
[ -e asked ] || { touch asked; echo "An error occurred (ResourceNotFoundException)" >&2; exit 254; }
echo '{"cluster": {"name": "'$4'", "status": "'$STATUS'", "health": {"issues": [{"code": "SubnetNotFound", "message": "No subnet."}]}}}'`)
	project := testenv.NewProject(t, strings.NewReplacer("aws_eks_cluster.this.name", `"mine"`, "aws_eks_cluster.this.created_at", "1",
		"  triggers ", "  stable_for = \"0s\"\n  triggers ").Replace(commandExample(t, "aws.tf")))
	path := "PATH=" + filepath.Dir(aws) + ":" + os.Getenv("PATH")
	project.Env = []string{path, "STATUS=FAILED"}
	testenv.InOrder(t, project.Fail("apply"), "exit code 254: An error occurred", `cluster.status is "FAILED": No subnet.`,
		"READINESS_SKIP=command_gate:aws-")
	project.Env = []string{path, "STATUS=ACTIVE"}
	project.Run("apply")
}

func TestCtrlCEndsACommand(t *testing.T) {
	t.Parallel()
	project := testenv.NewProject(t, `resource "readiness_command_gate" "this" {
  command = ["sh", "-c", "trap '' TERM INT; echo $$ >pid; exec sleep 600"]
}`)
	var id int
	output, _ := interrupt(t, project, func() bool { _, err := fmt.Sscan(project.Read("pid"), &id); return err == nil })
	testenv.Contains(t, output, "canceled after")
	testenv.Equal(t, syscall.Kill(id, 0), error(syscall.ESRCH))
}

func TestCommandGateRefusals(t *testing.T) {
	const command = `command = ["true"]; `
	wantRefusals(t, "readiness_command_gate", []refusal{
		{`command = []`, "command", "it is empty"},
		{`command = [" "]`, "command[0]", "Name the program"},
		{`command = ["a", "\u0000"]`, "command[1]", "NUL"},
		{command + `env = { "A=B" = "c" }`, `env["A=B"]`, "or hold ="},
		{command + `env = { A = "b" }; env_wo = { A = "c" }`, `env["A"]`, "Keep one"},
		{command + `env = { PGPASSWORD = "b" }`, "PGPASSWORD", "to env_wo"},
		{command + `when = "destroy"; env_wo = { A = "b" }`, "env_wo", "A destroy sees only state"},
		{command + `failed_exit_codes = [0]`, "failed_exit_codes[0]", "Keep it in one list"},
		{command + `ready_exit_codes = [-1]`, "ready_exit_codes[0]", "negative"},
		{command + `state_path = "a"`, "state_path", "no word is ready"},
		{command + `error_path = "a"`, "error_path", "only beside state_path"},
		{`command = [UNKNOWN]; ready_exit_codes = [UNKNOWN]; failed_exit_codes = [0]; env = { PGPASSFILE = UNKNOWN }`, "", ""},
	})
}
