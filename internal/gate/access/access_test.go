package access_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/gatetest"
	azureaccess "terraform-provider-readiness/internal/service/azure/access"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestNoOneFaultLeaksABlob(t *testing.T) {
	gatetest.Owner{Definition: access.Definition, Arguments: gatetest.BlobWrite + `; stable_for = "2s"`,
		Left: func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Data.Blobs()) }}.SurvivesAnyOneFault(t)
}

func TestARoleThatTakesFourteenMinutesIsAwaitedWithFreshTokens(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		c.Data.Script("", sim.For(14*time.Minute, sim.StoreLacksRole))
		outcome, _ := c.Run(t, access.Definition, gate.Create, `app_configuration = [{ url = "mine.azconfig.io" }]`)
		testenv.Equal(t, int(gate.WaitedSeconds.Get(outcome.Results)/60), 14)
		if tokens := c.Entra.Count("/token"); tokens < 10 || tokens > 16 {
			t.Errorf("%d tokens", tokens)
		}
	})
}

func TestTheScopeFollowsTheCloud(t *testing.T) {
	for _, c := range []struct{ environment, arguments, scope string }{
		{"", `key_vault = [{ url = "mine.vault.usgovcloudapi.net" }]`, "https://vault.usgovcloudapi.net"},
		{"", `key_vault = [{ url = "mine.managedhsm.azure.net" }]`, "https://managedhsm.azure.net"},
		{"china", `key_vault = [{ url = "mine.example.test" }]`, "https://vault.azure.cn"},
		{"", `app_configuration = [{ url = "mine.azconfig.azure.us" }]`, "https://appconfig.azure.us"},
		{"china", `app_configuration = [{ url = "mine.example.test" }]`, "https://appconfig.azure.cn"},
		{"china", `storage_container = [{ url = "mine.blob.core.chinacloudapi.cn/data" }]`, "https://storage.azure.com"},
	} {
		t.Setenv("ARM_ENVIRONMENT", c.environment)
		cloud := gatetest.NewCloud(t)
		synctest.Test(t, func(t *testing.T) {
			cloud.Run(t, access.Definition, gate.Create, c.arguments+`; grace = "0s"`)
			testenv.Contains(t, cloud.Entra.Requests("/token")[0].Body, "scope="+url.QueryEscape(c.scope+"/.default"))
		})
	}
}

func TestContainersAsPeopleWriteThem(t *testing.T) {
	for typed, want := range map[string]string{
		"HTTPS://Mine.Blob.Core.Windows.Net/Data/":        "https://mine.blob.core.windows.net/data false",
		"mine.blob.core.windows.net//data/folder/file":    "https://mine.blob.core.windows.net/data false",
		"https://mine.dfs.core.windows.net/data":          "https://mine.dfs.core.windows.net/data true",
		"ABFSS://data@mine.dfs.core.windows.net/a/folder": "https://mine.dfs.core.windows.net/data true",
		"wasbs://$web@mine.blob.core.windows.net":         "https://mine.blob.core.windows.net/$web false",
		"127.0.0.1:10000/devstoreaccount1/data":           "https://127.0.0.1:10000/devstoreaccount1/data false",
	} {
		container, err := azureaccess.ParseContainer(typed)
		testenv.NoError(t, err)
		testenv.Equal(t, fmt.Sprint(container.URL, " ", container.IsDataLake), want)
	}
}

func TestAnEmptyAccessGateWaitsOnlyForMinWait(t *testing.T) {
	for arguments, want := range map[string]float64{`allow_empty = true`: 0, `allow_empty = true; min_wait = "45s"`: 45} {
		c := gatetest.NewCloud(t)
		synctest.Test(t, func(t *testing.T) {
			outcome, said := c.Run(t, access.Definition, gate.Create, arguments)
			testenv.Equal(t, said, "[] <nil>")
			testenv.Equal(t, gate.WaitedSeconds.Get(outcome.Results), want)
			testenv.Equal(t, c.Requests()+c.Entra.Count(""), 0)
		})
	}
	refused := access.Definition.Read(gatetest.Object(t, `allow_empty = false`), gate.AsResource)
	testenv.Contains(t, fmt.Sprint(refused.Problems.Err()), "with no check")
}

func TestManyAssignmentsStayUnderARMsLimit(t *testing.T) {
	gatetest.InVirtualTime(t, "fifty", func(t *testing.T, c *gatetest.Cloud) {
		block := fmt.Sprintf("{ id = %q },", c.ARM.Assign("/subscriptions/s", sim.BlobReader, sim.For(time.Minute, sim.NotAllowed)))
		c.Wait(t, access.Definition, "role_assignment = ["+strings.Repeat(block, 50)+"]").Opens()
		testenv.Equal(t, c.ARM.Throttled(), 0)
	})
}

func TestAConfigurationStoreKeepsItsDailyQuota(t *testing.T) {
	gatetest.InVirtualTime(t, "healthy", func(t *testing.T, c *gatetest.Cloud) {
		c.Wait(t, access.Definition, `app_configuration = [{ url = "mine.azconfig.io" }]`).Opens()
		testenv.Equal(t, c.Data.Count(""), 11)
	})
}
