//go:build compat && unix

package provider_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestCompatThePostgreSQLRecipes(t *testing.T) {
	t.Parallel()
	const password, wrong = "right-Passw0rd", "mistaken-Passw0rd"
	listener := made(net.Listen("tcp", "127.0.0.1:0"))
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	testenv.NoError(t, listener.Close())
	bin, data, user := postgresHome(t)
	testenv.NoError(t, os.WriteFile(data+"/password", []byte(password), 0o644))
	run := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(bin, name), args...)
		cmd.Env = append(os.Environ(), "PGHOST=127.0.0.1", "PGPORT="+port, "PGUSER=deployer", "PGPASSWORD="+password)
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) }
		cmd.Dir, cmd.SysProcAttr = data, &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	succeed := func(cmd *exec.Cmd) {
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	}
	succeed(run("initdb", "--no-sync", "--auth=scram-sha-256", "--username=deployer", "--pwfile=password", "db"))

	project := testenv.NewProject(t, strings.NewReplacer("azurerm_postgresql_flexible_server.this.fqdn", `"127.0.0.1"`,
		"azurerm_postgresql_flexible_server.this.id", "1", `"1m"`, `"1s"`).Replace(commandExample(t, "resource.tf")))
	environment := func(password string) []string {
		return []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "PGPORT=" + port, "TF_VAR_password=" + password,
			"READINESS_PROGRESS_FILE=progress", "READINESS_TRACE_FILE=trace"}
	}
	await := func(line string) {
		testenv.Eventually(t, line, func() bool { return strings.Contains(project.Read("progress"), line) })
	}
	project.Env = environment(password)
	apply, output := project.Command("apply")
	testenv.NoError(t, apply.Start())
	await("exit code 2")
	server := run("postgres", "-D", data+"/db", "-h", "127.0.0.1", "-k", "", "-F")
	testenv.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	await("does not match")
	succeed(run("psql", "--command=create table orders ()", "postgres"))
	if err := apply.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	state := project.Read("terraform.tfstate")

	project.Env = environment(wrong)
	failure := project.Fail("apply", "-replace=readiness_command_gate.login")
	testenv.InOrder(t, failure, "Command did not pass", "exit code 2", `password authentication failed for user "deployer"`)
	testenv.Contains(t, project.Read("trace"), "exit code 2")
	testenv.Lacks(t, output.String()+failure+state+project.Read("trace")+project.Read("progress"), "Passw0rd")
}

// postgresHome gives the server's programs, a folder and a user. PostgreSQL must not run as root, so for root the user is nobody.
func postgresHome(t *testing.T) (bin, home string, user *syscall.Credential) {
	bin, home = filepath.Dir(testenv.Tool(t, "postgresql")), made(os.MkdirTemp("", "postgres"))
	t.Cleanup(func() { testenv.NoError(t, os.RemoveAll(home)) })
	if os.Geteuid() != 0 {
		return bin, home, nil
	}
	const nobody = 65534
	testenv.NoError(t, os.Chown(home, nobody, nobody))
	return bin, home, &syscall.Credential{Uid: nobody, Gid: nobody}
}
