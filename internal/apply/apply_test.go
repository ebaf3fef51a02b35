//go:build unix

package apply_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/testenv/faulty"
)

func TestEachKindOfStepIsResumed(t *testing.T) {
	config := func(v string) string {
		return thing("update", "value = "+v) + thing("half", "zone = "+v) + thing("deposed", "zone = "+v, createFirst) +
			thing("asked") + thing("drifts", `value = "same"`) +
			thing("triggered", "lifecycle {\ncreate_before_destroy = true\nreplace_triggered_by = [faulty_thing.source]\n}") +
			thing("source", "value = "+v)
	}
	p := from(t, config("1")+thing("gone"), config("2")+`variable "secret" { sensitive = true }
data "faulty_setting" "late" {
  name       = "late"
  depends_on = [faulty_thing.source]
}
output "both" { value = "${faulty_thing.new.id} ${faulty_thing.drifts.value}" }
output "hidden" {
  value     = var.secret
  sensitive = true
}
`+thing("new", "secret = var.secret", `tags = ["m", faulty_thing.half.id]`, "value = data.faulty_setting.late.value"))
	p.Run("plan", "-out=saved", "-var=secret=hunter2", "-replace=faulty_thing.asked")
	for name, operation := range map[string]cloud.Operation{"update": cloud.Update, "half": cloud.Create, "deposed": cloud.Delete,
		"asked": cloud.Delete, "gone": cloud.Delete, "triggered": cloud.Create} {
		p.Inject(operation, name, once)
	}
	p.Inject(cloud.Read, "late", cloud.Fault{Error: lagText, Calls: 2}) // The second is in the new plan.
	p.Drift("drifts", "other")

	output := p.apply(0, "--trace-file=trace", "saved", "--", "-parallelism", "4")
	p.made("create asked, create deposed, create half, create new, create triggered, delete asked, delete deposed, delete gone, " +
		"delete half, delete triggered, update source, update update")
	testenv.InOrder(t, output, "faulty_thing.update: Modifying...", lagText, "Trying again in 1s", "5 added, 2 changed, 5 destroyed",
		`both = "`+*p.Things("new")[0].ID+` same"`, "hidden = <sensitive>", "Lags:", "Cleared after")
	testenv.Lacks(t, output+p.Read("commands")+p.Read("trace"), "hunter2", "Not cleared", "Warning")
	testenv.Equal(t, *p.Things("new")[0].Secret, "hunter2")
	testenv.Equal(t, strings.Count(p.Read("trace"), "\n"), 7)
	testenv.Lacks(t, p.Read("trace"), "Conflict")
	testenv.Contains(t, p.Read("commands"), "apply -json -input=false -parallelism 4")
}

func TestASavedDestroyIsResumed(t *testing.T) {
	config := thing("a") + thing("b", "value = faulty_thing.a.id") + `output "a" { value = faulty_thing.a.id }`
	p := from(t, config, config)
	p.Run("plan", "-destroy", "-out=saved")
	p.Inject(cloud.Delete, "a", once)
	p.apply(0, "saved")
	p.made("delete a, delete b")
	testenv.Equal(t, strings.TrimSpace(p.Run("output", "-json")), "{}")
}

func TestOutputsAreSetBesideAPerpetualDiff(t *testing.T) {
	p := newProject(t, `variable "token" { ephemeral = true }
output "both" { value = "${faulty_thing.a.id} ${faulty_thing.clock.id}" }
`+thing("clock", "value = timestamp()")+thing("a", `provisioner "local-exec" { command = "echo ${var.token} >>got" }`))
	p.Inject(cloud.Create, "a", cloud.Fault{Error: "quota exceeded", Calls: 1})
	output := p.apply(0, "--auto-approve", "--retry-on=quota", "--", "-var", "token=abc")
	p.made("create a, create clock")
	testenv.Contains(t, output, `both = "`+*p.Things("a")[0].ID+" "+*p.Things("clock")[0].ID)
	testenv.Equal(t, p.Read("got"), "abc\n")
}

func TestATaintedResourceIsReplacedOnRequest(t *testing.T) {
	p := newProject(t, thing("a"))
	p.Inject(cloud.Create, "a", cloud.Fault{Error: lagText, Calls: 1, Mode: cloud.Taint})
	p.apply(0, "--auto-approve", "--replace-tainted")
	p.made("create a, create a, delete a")
}

func TestWhatStopsIt(t *testing.T) {
	const setting = `data "faulty_setting" "s" { name = "s" }` + "\n"
	const changeSetting = `mkdir "$FAULTY_DIR/settings"; echo hunter2 >"$FAULTY_DIR/settings/s"`
	provisioner := func(command string) string { return `provisioner "local-exec" { command = "` + command + `" }` }
	for name, c := range map[string]struct {
		config, meanwhile, flag string
		fault                   cloud.Fault
		says, made              string
	}{
		"a lasting error": {config: thing("a"), fault: cloud.Fault{Error: "quota exceeded"}, says: "It is not tried again"},
		"the timeout":     {config: thing("a"), fault: cloud.Fault{Error: lagText}, flag: "--timeout=1ms", says: "Not cleared"},
		"a create that may have landed": {config: thing("a"), fault: cloud.Fault{Error: "504 Gateway Timeout", Mode: cloud.Land},
			flag: "--retry-on=504", says: "may have gone through", made: "create a"},
		"a failed provisioner": {config: thing("a") + thing("b", provisioner("exit 1")), fault: once,
			flag: "--retry-on=.", says: "never run again", made: "create b"},
		"a postcondition": {config: thing("a") + thing("b", "lifecycle {\npostcondition {\ncondition = self.id == \"\"\nerror_message = \"No.\"\n}\n}"),
			fault: once, flag: "--retry-on=.", says: "waiting will not clear it", made: "create b"},
		"taint": {config: thing("a"), fault: cloud.Fault{Error: lagText, Mode: cloud.Taint}, says: "--replace-tainted", made: "create a"},
		"an edited local": {config: "locals { c = \"true\" }\n" + thing("a", provisioner("${local.c}")), fault: once,
			meanwhile: `sed s/true/false/ main.tf >edited; mv edited main.tf`, says: "configuration has changed since the plan was approved: main.tf"},
		"another writer": {config: thing("a") + thing("b"), fault: once, meanwhile: `"$CLI" state rm faulty_thing.b`,
			says: "something else has written the state", made: "create b"},
		"another value": {config: setting + thing("a", "value = data.faulty_setting.s.value"), fault: once, meanwhile: changeSetting,
			says: "faulty_thing.a would get values that were not approved: value"},
		"a provisioner's input": {config: setting + thing("a", provisioner("echo ${data.faulty_setting.s.value}")), fault: once,
			meanwhile: changeSetting, says: "a provisioner may use it"},
		"a finished change that comes back": {config: thing("a", "value = faulty_thing.b.name") + thing("b"), fault: once,
			meanwhile: `rm -r "$FAULTY_DIR/things/b"`, says: "faulty_thing.b: the new plan would create it", made: "create b"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.config)
			p.Inject(cloud.Create, "a", c.fault)
			p.Write("meanwhile", c.meanwhile)
			output := p.apply(1, strings.Fields("--auto-approve "+c.flag)...)
			testenv.Contains(t, output, c.fault.Error, c.says, "Left of the approved plan: faulty_thing.a: create")
			testenv.Lacks(t, output, "hunter2")
			p.made(c.made)
		})
	}
}

func TestADestroyProvisionerRunsOnce(t *testing.T) {
	config := thing("a", "provisioner \"local-exec\" {\nwhen = destroy\ncommand = \"echo ran >>got\"\n}")
	p := from(t, config, config)
	p.Inject(cloud.Delete, "a", once)
	testenv.Contains(t, p.apply(1, "--auto-approve", "--", "-destroy"), "has run a provisioner")
	testenv.Equal(t, p.Read("got"), "ran\n")
}

func TestOnlyAYesOrAFreshPlanIsApplied(t *testing.T) {
	p := newProject(t, thing("a"))
	p.Run("plan", "-out=saved")
	p.Write("junk", "not a plan")
	testenv.Contains(t, p.apply(1), "1 to add", "nothing was applied")
	testenv.Contains(t, p.apply(2, "junk"), "junk is not a saved plan")
	for args, says := range map[string]string{
		"absent": "cannot be read", "a b": "one plan file", "--cli=absent saved": "--cli", "--retry-on=( saved": "--retry-on",
		"--retry-on= saved": "every error", "--timeout=0 saved": "above zero", "-- -out=x": "-out cannot", "-- -var": "needs a value",
		"-- saved": "before --",
	} {
		testenv.Contains(t, p.apply(2, strings.Fields(args)...), says)
	}
	testenv.Contains(t, p.apply(2, "--auto-approve", ""), "empty")
	p.made("")

	cmd, output := p.command()
	cmd.Stdin = strings.NewReader("yes\r\n")
	p.Write("commands", "")
	testenv.NoError(t, cmd.Run())
	testenv.Contains(t, output.String(), "Apply complete! Resources: 1 added")
	testenv.Lacks(t, output.String(), "readiness-apply")
	testenv.Equal(t, strings.Count(p.Read("commands"), "\n"), 2) // Where nothing fails, it only plans and applies.
	stale := p.apply(1, "saved")
	testenv.Contains(t, stale, "Saved plan", "refused the plan")
	testenv.Lacks(t, stale, "Left of")
	p.made("create a")
}

func TestSignalsAndAClosedPipeLoseNoState(t *testing.T) {
	testenv.SkipUnderNohup(t)
	p := newProject(t, thing("a")+thing("b", "value = faulty_thing.a.id"))
	p.Inject(cloud.Create, "b", cloud.Fault{Error: lagText, Mode: cloud.Hang})
	cmd, output := p.command("--auto-approve", "--retry-on=.")
	reader, writer, err := os.Pipe()
	testenv.NoError(t, err)
	testenv.NoError(t, reader.Close())
	cmd.Stdout, cmd.SysProcAttr = writer, &syscall.SysProcAttr{Setpgid: true}
	testenv.NoError(t, cmd.Start())
	testenv.NoError(t, writer.Close())
	testenv.Eventually(t, "the create hangs", func() bool { return len(p.Failures()) > 0 })
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGINT} {
		testenv.NoError(t, syscall.Kill(-cmd.Process.Pid, signal))
	}
	_ = cmd.Wait()
	p.ended(cmd, 1, output)
	testenv.Contains(t, output.String(), "interrupted", "faulty_thing.b: create")
	testenv.Contains(t, p.Read("terraform.tfstate"), *p.Things("a")[0].ID)
	testenv.Equal(t, len(p.Failures()), 1)
}

func TestAnActionRunsOnce(t *testing.T) {
	if !testenv.HasActions(t) {
		t.Skip("this CLI has no actions")
	}
	t.Parallel()
	for event, c := range map[string]struct {
		status int
		made   string
	}{"after_create": {0, "create a, create b, invoke p, invoke p"}, "before_create": {1, "create b, invoke p, invoke p"}} {
		t.Run(event, func(t *testing.T) {
			trigger := "lifecycle {\naction_trigger {\nevents = [" + event + "]\nactions = [action.faulty_ping.p]\n}\n}"
			p := newProject(t, "action \"faulty_ping\" \"p\" {\nconfig { name = \"p\" }\n}\n"+thing("a", trigger)+thing("b", trigger))
			p.Inject(cloud.Create, "a", once)
			p.apply(c.status, "--auto-approve")
			p.made(c.made)
		})
	}
}

func TestOneInstanceOfAModuleIsResumed(t *testing.T) {
	t.Parallel()
	p := project{faulty.BareProject(t, `module "m" {
  source   = "./m"
  for_each = { "x y" = "a", "q\"" = "b" }
  name     = each.value
}
output "ids" { value = join(" ", [module.m["x y"].id, module.m["q\""].id]) }`), t, t.TempDir()}
	testenv.NoError(t, os.Mkdir(p.Dir+"/m", 0o750))
	p.Write("m/main.tf", faulty.Requirement+`variable "name" {}
resource "faulty_thing" "t" { name = var.name }
output "id" { value = faulty_thing.t.id }`)
	p.Run("init")
	p.Inject(cloud.Create, "a", once)
	output := p.apply(0, "--auto-approve")
	p.made("create a, create b")
	testenv.Contains(t, output, `ids = "`+*p.Things("a")[0].ID+" "+*p.Things("b")[0].ID+`"`)
}
