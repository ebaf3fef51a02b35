package aws

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestASharedFileSignsInOrIsNamed(t *testing.T) {
	ec2 := testenv.Started(t, sim.NewEC2())
	profile := "[ci]\r\naws_access_key_id = " + sim.AccessKey + "\r\naws_secret_access_key = hush-hush\r\n"
	var named string
	open := func(content string) (api, error) {
		return connect(testenv.Client(), Settings{Region: "eu-central-1", Endpoint: ec2.URL, Profile: "ci",
			CredentialsFiles: []string{testenv.File(t, "credentials", content)},
			SignedIn:         func(method, principal string) { named = method + ", " + principal }})
	}
	for _, content := range []string{"\ufeff" + profile, "\xff\xfe[\x00c\x00i\x00]\x00"} {
		_, err := open(content)
		testenv.Contains(t, fmt.Sprint(err), "/credentials and ", "no byte order mark")
		testenv.Lacks(t, fmt.Sprint(err), "hush")
	}
	service, err := open("\ufeff# The mark spoils only this line.\r\n" + profile)
	testenv.NoError(t, err)
	service.vpcs(t.Context(), nil)
	testenv.Equal(t, named, "SharedConfigCredentials, the key that ends in "+sim.AccessKey[len(sim.AccessKey)-4:])
}
