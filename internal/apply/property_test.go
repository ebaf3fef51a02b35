//go:build unix

package apply_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/testenv"
)

var seeds = flag.Int("seeds", 3, "how many random projects to apply")

// scenario is a random change to a random graph, and the trouble that it meets.
type scenario struct {
	before, after string
	faults        map[string]map[cloud.Operation]cloud.Fault
	meanwhile     string
	// onlyLags says that nothing but time is in the way.
	onlyLags bool
}

func randomScenario(seed uint64) scenario {
	random := rand.New(rand.NewPCG(seed, 35))
	s := scenario{faults: map[string]map[cloud.Operation]cloud.Fault{}, onlyLags: seed%2 == 0}
	s.before = `data "faulty_setting" "s" { name = "s" }` + "\n"
	s.after = s.before
	var lasting []string
	for i := range 4 + random.IntN(4) {
		name := "r" + strconv.Itoa(i)
		common, kind := "", random.IntN(6) // added, removed, kept, updated, and replaced twice as often
		if len(lasting) > 0 && random.IntN(3) > 0 {
			common = `tags = ["m", faulty_thing.` + lasting[random.IntN(len(lasting))] + ".id]\n"
		}
		if random.IntN(3) == 0 && kind != 1 { // Terraform can find a cycle in removing such a one.
			common += createFirst + "\n"
		}
		if random.IntN(3) == 0 {
			common += "secret = data.faulty_setting.s.value\n"
		}
		old := thing(name, common, `value = "old"`)
		if kind != 0 {
			s.before += old
		}
		s.after += []string{old, "", old, thing(name, common, `value = "new"`), thing(name, common, `zone = "z"`), thing(name, common, `zone = "y"`)}[kind]
		if kind > 1 {
			lasting = append(lasting, name)
			s.after += fmt.Sprintf("output %q { value = [faulty_thing.%[1]s.id, faulty_thing.%s.id] }\n", name, lasting[0])
		}
		s.faults[name] = map[cloud.Operation]cloud.Fault{}
		for _, operation := range []cloud.Operation{cloud.Create, cloud.Update, cloud.Delete} {
			if random.IntN(3) == 0 {
				s.faults[name][operation] = once
			}
		}
		if s.onlyLags {
			continue
		}
		switch things := `"$FAULTY_DIR"/things/` + name; random.IntN(16) {
		case 0:
			s.faults[name][cloud.Create] = cloud.Fault{Error: lagText, Calls: 1, Mode: cloud.Taint}
		case 1:
			s.faults[name][cloud.Create] = cloud.Fault{Error: "504 Gateway Timeout", Calls: 1, Mode: cloud.Land}
		case 2:
			s.meanwhile += `mkdir -p "$FAULTY_DIR/settings"; echo other >"$FAULTY_DIR/settings/s"` + "\n"
		case 3, 4:
			s.meanwhile += "for f in " + things + `/*.json; do sed s/old/drifted/ "$f" >edited && mv edited "$f"; done; true` + "\n"
		case 5:
			if kind == 0 || kind == 2 || kind == 3 { // A delete of what has vanished would need no call.
				s.meanwhile += "rm -rf " + things + "\n"
			}
		}
	}
	return s
}

// The calls of a plain apply without faults are the measure, so that no code of ours says what was approved.
func TestNoMoreThanWasApprovedAndAllOfItOnSuccess(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			s := randomScenario(seed)
			p := from(t, s.before, s.after)
			p.Run("plan", "-out=saved")
			approved := p.rehearse("saved")
			for name, faults := range s.faults {
				for operation, fault := range faults {
					p.Inject(operation, name, fault)
				}
			}
			p.Write("meanwhile", s.meanwhile)
			cmd, output := p.command("saved")
			failed := cmd.Run() != nil
			t.Logf("stopped: %t, failures: %d", failed, len(p.Failures()))
			for _, call := range p.Changes() {
				i := slices.Index(approved, call)
				if i < 0 {
					t.Fatalf("%q was not approved, or was made twice:\n%s\n%s", call, s.after, output)
				}
				approved = slices.Delete(approved, i, i+1)
			}
			if failed && s.onlyLags || !failed && len(approved) > 0 {
				t.Fatalf("failed: %t, not made: %q\n%s\n%s", failed, approved, s.after, output)
			}
			if s.onlyLags {
				p.Run("plan", "-detailed-exitcode") // The outputs are right too.
			}
		})
	}
}

// rehearse applies a plan to a copy of the cloud, puts the state back, and returns the calls.
func (p project) rehearse(plan string) []string {
	state, actual, env := p.Read("terraform.tfstate"), p.Cloud, p.Env
	p.Cloud = cloud.Folder(p.t.TempDir())
	testenv.NoError(p.t, os.CopyFS(string(p.Cloud), os.DirFS(string(actual))))
	p.Env = []string{cloud.Variable + "=" + string(p.Cloud)}
	p.Run("apply", plan)
	calls := p.Changes()
	p.Cloud, p.Env = actual, env
	p.Write("terraform.tfstate", state)
	return calls
}
