// Command simulator gives the demo its workspaces.
//
//	simulator run COMMAND...  runs a command beside the simulated services, with variables that point at them
//	simulator create URL      "creates" a workspace, which starts its late and flapping start
//	simulator call URL        makes one API call, as a dependent resource would
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"

	"terraform-provider-readiness/internal/sim"
)

func main() {
	log.SetFlags(0)
	err := errors.New("usage: simulator run COMMAND... | create URL | call URL")
	if len(os.Args) > 2 {
		switch os.Args[1] {
		case "run":
			err = run(os.Args[2:])
		case "create":
			err = call(os.Args[2] + "/created")
		case "call":
			err = call(os.Args[2] + "/api/2.1/clusters/list-node-types")
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(command []string) error {
	late, private := sim.NewWorkspace(nil), sim.NewWorkspace(nil)
	defer late.Close()
	defer private.Close()
	late.Script("/created", sim.Always(func(http.ResponseWriter, *http.Request, http.Handler) {
		late.Script("/list-node-types", sim.Always(flappingSince(time.Now())))
	}))
	private.Script("/api/", sim.For(time.Second, sim.Unavailable), sim.Always(sim.PrivateLink))

	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// None of the user's own credentials or Terraform settings reach the command.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "CHECKPOINT_DISABLE=1",
		"DATABRICKS_AUTH_TYPE=pat", "DATABRICKS_TOKEN=" + sim.Token,
		"TF_VAR_simulator=" + self, "TF_VAR_late_workspace=" + late.URL, "TF_VAR_private_workspace=" + private.URL,
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The command gets Ctrl-C too, and we outlive it.
	return cmd.Run()
}

// flappingSince refuses for 3 s, works for 1.5 s, refuses for 1.5 s more, and then works.
func flappingSince(created time.Time) sim.Reply {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if age := time.Since(created).Seconds(); age < 3 || (age > 4.5 && age < 6) {
			sim.NoWorkers(w, r, service)
		} else {
			service.ServeHTTP(w, r)
		}
	}
}

func call(url string) error {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+sim.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(body)))
	}
	fmt.Println(response.Status)
	return nil
}
