// Command simulator gives the demo its workspaces, and stands in for the resources that make and use them.
//
//	simulator run COMMAND...    runs a command beside the simulated workspaces, with variables that point at them
//	simulator create-workspace  reports "created" at once, and starts the clock of the workspace at $WORKSPACE
//	simulator create-cluster    makes the first API call that a new cluster needs, to the workspace at $WORKSPACE
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	"terraform-provider-readiness/internal/sim"
)

func main() {
	log.SetFlags(0)
	err := errors.New("usage: simulator run COMMAND... | create-workspace | create-cluster")
	switch args := os.Args[1:]; {
	case len(args) > 1 && args[0] == "run":
		err = run(args[1:])
	case len(args) == 1 && args[0] == "create-workspace":
		err = call("/created")
	case len(args) == 1 && args[0] == "create-cluster":
		if err = call("/api/2.1/clusters/list-node-types"); err == nil {
			fmt.Println("The workspace accepted the cluster's call.")
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(command []string) error {
	flapping := refusingWhile(func(seconds float64) bool { return seconds < 1 || (seconds >= 3 && seconds < 6) })
	defer flapping.Close()
	quick := refusingWhile(func(seconds float64) bool { return seconds < 1 })
	defer quick.Close()
	private := sim.NewWorkspace(nil)
	defer private.Close()
	private.Script("/created", sim.Always(sim.Blank))
	private.Script("/api/", sim.For(time.Second, sim.Unavailable), sim.Always(sim.PrivateLink))

	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// None of the user's own credentials or Terraform settings reach the command.
	cmd.Env = []string{
		"PATH=" + filepath.Dir(self) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + os.TempDir(), "CHECKPOINT_DISABLE=1", "DATABRICKS_AUTH_TYPE=pat", "DATABRICKS_TOKEN=" + sim.Token,
		"FLAPPING_WORKSPACE=" + flapping.URL, "QUICK_WORKSPACE=" + quick.URL, "PRIVATE_WORKSPACE=" + private.URL,
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The command gets Ctrl-C too, and we outlive it.
	return cmd.Run()
}

// refusingWhile starts a workspace that has no workers at some of the times since it was last "created".
func refusingWhile(refuses func(seconds float64) bool) *sim.Workspace {
	ws := sim.NewWorkspace(nil)
	ws.Script("/created", sim.Always(func(http.ResponseWriter, *http.Request, http.Handler) {
		created := time.Now()
		ws.Script("/list-node-types", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
			if refuses(time.Since(created).Seconds()) {
				sim.NoWorkers(w, r, service)
			} else {
				service.ServeHTTP(w, r)
			}
		}))
	}))
	return ws
}

func call(path string) error {
	request, err := http.NewRequest(http.MethodGet, os.Getenv("WORKSPACE")+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+sim.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	var refusal struct{ Message string }
	_ = json.NewDecoder(response.Body).Decode(&refusal) // The status is reported even without a message.
	return fmt.Errorf("the workspace refused the call with HTTP %d: %s", response.StatusCode, refusal.Message)
}
