package advice_test

import (
	"testing"

	"fmt"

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
			advice.Keep, "other-script", "", "",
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
