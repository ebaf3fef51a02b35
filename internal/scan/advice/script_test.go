package advice_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/testenv"
)

func TestScripts(t *testing.T) {
	testAdvice(t, map[string]adviceCase{
		"a script that polls a feature": {
			script(`"until az feature show;do sleep 5;done"`),
			advice.Replace, "polled-registration", "feature_registration", "feature's id",
		},
		"a script that sleeps": {
			vault + theirs + script(`"echo waiting && sleep 30"`),
			advice.Replace, "other-azure-role", "role_assignment {", "",
		},
		"a script that works": {
			vault + theirs + script(`"sleep 30 && az vm restart"`),
			advice.Keep, "other-script", "", "",
		},
		"a script that polls": {
			script(`"until curl -f https://${var.name}/health;do sleep 5;done"`),
			advice.Replace, "polled-endpoint", `"https://${var.name}/health"`, "whatever else",
		},
		"a script that retries": {
			script(`"until curl -X POST https://a.example.test;do sleep 5;done"`),
			advice.Keep, "retrying-script", "", "",
		},
	})
}

func TestWhichScriptsWaitAndForHowLong(t *testing.T) {
	for command, want := range map[string]string{
		`"sleep 2m"`:                                 "120",
		`"Start-Sleep -Seconds 30"`:                  "30",
		`"sleep ${var.n}"`:                           "7",
		`"sleep 1 && sleep 2"`:                       "3",
		`"timeout /t 5"`:                             "5",
		`"sleep ${aws_x.y.n}"`:                       "unknown",
		`"curl --retry 5 https://a"`:                 "unknown",
		`"kubectl wait --for=condition=Ready pod/a"`: "unknown",
		`"for i in 1 2;do sleep 5;done"`:             "unknown",
		`"echo asleep 5"`:                            "none",
		`"# sleep 5\nls"`:                            "none",
		`"./deploy.sh"`:                              "none",
	} {
		got := "none"
		for _, w := range waitsIn(t,
			map[string]string{"main.tf": `variable "n" { default = 7 }; ` +
				block("terraform_data.s", `provisioner "local-exec" { command = `+command+` }`)}) {
			if got = "unknown"; w.CreateSeconds != nil {
				got = fmt.Sprint(*w.CreateSeconds)
			}
		}
		testenv.Equal(t, command+" "+got, command+" "+want)
	}
}

func TestLoopsBecomeCommands(t *testing.T) {
	cases := map[string]adviceCase{}
	for command, want := range map[string]string{
		`until pg_isready -h ${var.h} -d 'a b' >/dev/null 2>&1;do sleep 5;done`: `["pg_isready", "-h", var.h, "-d", "a b"]`,
		`while ! kubectl -n a get pod/${var.p};do sleep 1;done`:                 `"get", "pod/${var.p}"]`,
		`for i in 1 2;do helm status a && break;sleep 1;done`:                   `["helm", "status", "a"]`,
		`until kubectl get a -o 'jsonpath=$${b}%%{c}';do sleep 1;done`:          `"jsonpath=$${b}%%{c}"]`,
		`until kubectl get a | grep -q b;do sleep 1;done`:                       `["sh", "-c", "kubectl get a | grep -q b"]`,
		`S=;while [ \"$S\" != up ];do S=$(az vm show -n a);sleep 1;done`:        `"S=$(az vm show -n a); ! [ \"$S\" != up ]"]`,
		`while true;do if aws s3 ls a;then echo up;break;fi;sleep 1;done`:       `["aws", "s3", "ls", "a"]`,
		`until az vm restart -n show;do sleep 1;done`:                           "",
		`until kubectl apply -f get;do sleep 1;done`:                            "",
		`until psql -c 'drop table a';do sleep 1;done`:                          "",
		`until az vm show -n a;do az vm create -n a;sleep 1;done`:               "",
		`until [ -n \"$(az vm create -n a)\" ];do sleep 1;done`:                 "",
		`until curl --json @a https://a.example.test;do sleep 1;done`:           "",
		`until curl -fo tool https://a.example.test;do sleep 1;done`:            "",
	} {
		c := adviceCase{script(`"` + command + `"`), advice.Replace, "polled-command", want, ""}
		if want == "" {
			c.advice, c.rule = advice.Keep, "retrying-script"
		}
		cases[command] = c
	}
	cases["two loops"] = adviceCase{
		script(`"until pg_isready;do sleep 1;done;until helm status a;do sleep 1;done"`),
		advice.Replace, "polled-command", `["pg_isready"]`, "the other loops",
	}
	testAdvice(t, cases)
}

func TestACommandKeepsItsEnvironmentAndShowsNoSecret(t *testing.T) {
	proposal := func(command, more string) *advice.Proposal {
		return waitsIn(t, map[string]string{"main.tf": `variable "a" { sensitive = true }; ` +
			block("terraform_data.s", `provisioner "local-exec" {; command = "`+command+`"; `+more+`; }`)})[0].Proposal
	}
	body := proposal("until pg_isready;do sleep 1;done",
		`working_dir = path.module; environment = { PGHOST = "db", PGUSER = var.a, PGPASSWORD = "hunter2" }`).Body
	testenv.Contains(t, body, "working_dir = path.module", "env = {\nPGHOST = \"db\"\n}",
		"env_wo = {\nPGUSER = var.a\nPGPASSWORD = \"TODO\"\n}")
	for _, check := range []string{
		"PGPASSWORD=hunter2 psql -h a -c 'select 1'", "mysqladmin -phunter2 ping", "curl https://a:hunter2@b.test",
	} {
		testenv.Lacks(t, proposal("until "+check+";do sleep 1;done", "").Body, "hunter2")
	}
}

func TestACommandKeepsItsShellOptionsAndWhatSelfStandsFor(t *testing.T) {
	body := waitsIn(t, map[string]string{"main.tf": block("terraform_data.s", "input = { id = a_b.c.id }",
		`provisioner "local-exec" {; when = destroy; command = "set -eu\nwhile true;do `+
			`L=$(az lock list --resource ${self.input.id});[ -z $L ] && break;sleep 1;done"; }`)})[0].Proposal.Body
	testenv.Contains(t, body, `"set -eu; L=$(az lock list --resource ${a_b.c.id}); [ -z $L ]"`, `when = "destroy"`)
}

func TestWaitsInFiles(t *testing.T) {
	const loop = "#!/bin/sh\n# Don't give up.\nuntil pg_isready \\\n  -h db # It's slow.\ndo\nsleep 5\ndone\n"
	const found, none = `polled-command command = ["pg_isready", "-h", "db"]`, "none"
	files := map[string]string{
		"main.tf":         `module "m" { source = "./m" }`,
		"root.sh":         loop,
		"m/bin/a b.sh":    loop,
		"m/windows.sh":    "\uFEFF" + strings.ReplaceAll(loop, "\n", "\r\n"),
		"m/large.sh":      loop + strings.Repeat("\n", 1<<18),
		"m/folder.sh/a":   loop,
		"m/nap.ps1":       "Start-Sleep -Seconds 30",
		"m/argument.sh":   strings.Replace(loop, "db", `"$1"`, 1),
		"m/template.tmpl": strings.Replace(loop, "db", "${host}", 1),
	}
	for arguments, want := range map[string]string{
		`command = "sh '${path.module}/bin/a b.sh'"`:                         found,
		`command = "chmod +x root.sh && A=b ./root.sh"`:                      found,
		`command = "./windows.sh"; working_dir = path.module`:                found,
		`command = "${path.module}/windows.sh"; interpreter = ["sh"]`:        found,
		`command = "a"; interpreter = ["sh", "${path.root}/root.sh"]`:        found,
		`command = file("${path.module}/windows.sh")`:                        found,
		`command = templatefile("m/template.tmpl", { host = a_b.c.d })`:      `"-h", a_b.c.d]`,
		`command = "sh m/argument.sh 'x y' ${var.a}"`:                        `"pg_isready -h \"$1\"", "sh", "x y", var.a]`,
		`command = "pwsh -ExecutionPolicy Bypass -File m\\nap.ps1"`:          "no-dependency",
		`command = "./windows.sh"`:                                           none,
		`command = "scp root.sh host:"`:                                      none,
		`command = "sh ${path.module}/large.sh;sh ${path.module}/folder.sh"`: none,
	} {
		files["m/main.tf"] = block("terraform_data.s", `provisioner "local-exec" {; `+arguments+`; }`)
		got := none
		for _, w := range waitsIn(t, files) {
			if got = w.Rule; w.Proposal != nil {
				got += " " + w.Proposal.Body
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", arguments, got, want)
		}
	}
}
