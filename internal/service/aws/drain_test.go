package aws_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/aws"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	subnet = aws.Network{Subnets: []string{sim.Subnet}}
	ours   = sim.Tags("Vendor=Databricks", "Team=data")
)

func watchWith(t *testing.T, client httpcall.Client, ec2 *sim.EC2, network aws.Network) *aws.Drain {
	t.Helper()
	drain, err := aws.Watch(client, aws.Settings{Region: "eu-central-1", Endpoint: ec2.URL, AccessKey: sim.AccessKey,
		SecretKey: "secret"}, network)
	testenv.NoError(t, err)
	return drain
}

func watch(t *testing.T, ec2 *sim.EC2, network aws.Network) *aws.Drain {
	t.Helper()
	return watchWith(t, testenv.Client(), ec2, network)
}

func ids(seen wait.Observation) string {
	var first []string
	for _, item := range seen.Items {
		first = append(first, strings.Fields(item)[0])
	}
	return strings.Join(first, " ")
}

func TestWhatCounts(t *testing.T) {
	ec2 := testenv.Started(t, sim.NewEC2())
	for range 150 { // The first page is empty once it is filtered.
		ec2.Launch(sim.Instance{ID: "i-bastion"})
	}
	ec2.Launch(
		sim.Instance{ID: "i-pool", State: "stopped",
			Tags: sim.Tags("Vendor=Databricks", "DatabricksInstancePoolId=p1", `Team=da\ta.1`)},
		sim.Instance{ID: "i-leaving", State: "shutting-down", Tags: ours},
		sim.Instance{ID: "i-gone", State: "terminated", Tags: ours},
		sim.Instance{ID: "i-next-door", Subnet: sim.OtherSubnet, Tags: ours},
	)
	ec2.SetInterfaces(
		sim.Interface{ID: "eni-pool", Attachment: &sim.Attachment{Instance: "i-pool"}},
		sim.Interface{ID: "eni-orphan", Type: "interface"},
		sim.Interface{ID: "eni-bastion", Attachment: &sim.Attachment{Instance: "i-bastion"}},
		sim.Interface{ID: "eni-nat", Type: "nat_gateway"},
		sim.Interface{ID: "eni-endpoint", Type: "vpc_endpoint", Managed: true},
		sim.Interface{ID: "eni-balancer", Type: "interface", Managed: true},
	)
	left := func(network aws.Network) wait.Observation { return watch(t, ec2, network).Instances(t.Context()) }

	testenv.Equal(t, ids(left(subnet)), "i-pool i-leaving")
	testenv.Contains(t, left(subnet).Items[0], "stopped, 1h0m", "DatabricksInstancePoolId=p1")
	testenv.Equal(t, ids(left(aws.Network{VPC: sim.VPC})), "i-pool i-leaving i-next-door")
	for value, want := range map[string]string{"data": "i-leaving", `da\ta.1`: "i-pool", "da*": "i-pool i-leaving",
		"d.ta": ""} {
		testenv.Equal(t, ids(left(aws.Network{Subnets: subnet.Subnets, Tags: map[string]string{"Team": value}})), want)
	}
	testenv.Equal(t, ids(watch(t, ec2, subnet).Interfaces(t.Context())), "eni-pool eni-orphan")
}

func TestNoFaultIsTakenForDrained(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "5")
	const open = "<DescribeInstancesResponse><reservationSet/>"
	for name, c := range map[string]struct {
		reply   sim.Reply
		verdict wait.Verdict
		state   string
	}{
		"throttled":      {sim.EC2Error(400, "RequestLimitExceeded"), wait.Pending, "HTTP 400 RequestLimitExceeded"},
		"outage":         {sim.Text(503, ""), wait.Pending, "HTTP 503"},
		"reset":          {sim.Reset, wait.Pending, "connection closed"},
		"denied":         {sim.EC2Error(403, "UnauthorizedOperation"), wait.Doubtful, "UnauthorizedOperation"},
		"expired":        {sim.EC2Error(400, "RequestExpired"), wait.Doubtful, "RequestExpired"},
		"empty":          {sim.Blank, wait.Doubtful, "not a whole EC2 reply"},
		"a page":         {sim.LoginPage, wait.Doubtful, "not a whole EC2 reply"},
		"no list":        {sim.Text(200, "<DescribeInstancesResponse/>"), wait.Doubtful, "not a whole EC2 reply"},
		"cut short":      {sim.Text(200, open), wait.Doubtful, "not a whole EC2 reply"},
		"redirect":       {sim.Text(307, "", "Location", "/"), wait.Doubtful, "HTTP 307"},
		"repeated pages": {sim.Text(200, open+"<nextToken>100</nextToken></DescribeInstancesResponse>"), wait.Doubtful, "pages repeat"},
	} {
		t.Run(name, func(t *testing.T) {
			ec2 := testenv.Started(t, sim.NewEC2())
			for range 101 {
				ec2.Launch(sim.Instance{ID: "i-bastion"})
			}
			drain := watch(t, ec2, subnet)
			for _, check := range []wait.Probe{drain.Instances, drain.Interfaces, observe.Readable(drain.Instances)} {
				ec2.Script("", sim.Times(1, nil), sim.Always(c.reply)) // The first page is fine.
				seen := check(t.Context())
				testenv.Equal(t, seen.Verdict, c.verdict)
				testenv.Contains(t, seen.State, c.state)
			}
			testenv.Equal(t, ec2.Count(""), 6) // no retries
		})
	}
}

func TestSignInFromTheEnvironment(t *testing.T) {
	ec2 := testenv.Started(t, sim.NewEC2())
	t.Setenv("AWS_CA_BUNDLE", testenv.RootFile)
	t.Setenv("AWS_ENDPOINT_URL", ec2.URL)
	t.Setenv("AWS_CONFIG_FILE", testenv.File(t, "config",
		"[profile ci]\nregion = us-east-1\naws_access_key_id = "+sim.AccessKey+"\naws_secret_access_key = s\n"))
	client := testenv.Client()
	client.Roots = nil

	drain, err := aws.Watch(client, aws.Settings{Profile: "ci", RoleARN: "arn:aws:iam::1:role/drain",
		ExternalID: "outside", SessionName: "deploy-42"}, subnet)
	testenv.NoError(t, err)
	testenv.Equal(t, drain.Exists(t.Context()).Verdict, wait.Ready)
	testenv.Contains(t, ec2.Requests("Action=AssumeRole")[0].Body, "ExternalId=outside", "RoleSessionName=deploy-42")
	testenv.Contains(t, ec2.Requests("Action=DescribeSubnets")[0].Header.Get("Authorization"), sim.RoleKey, "us-east-1")
	testenv.Equal(t, client.Secrets.Clean("role-session-token"), "[redacted]")

	_, err = aws.Watch(client, aws.Settings{}, subnet)
	testenv.Contains(t, fmt.Sprint(err), "no AWS region")
}

func TestEachGuardOfTerminateHoldsAlone(t *testing.T) {
	const after = 10 * time.Minute
	for name, c := range map[string]struct {
		other      sim.Instance
		arrives    time.Duration
		obstacle   error
		timeout    time.Duration
		terminated string
		note       string
	}{
		"none stands in the way": {other: sim.Instance{Tags: ours}, terminated: "i-stuck i-other"},
		"it is too early":        {other: sim.Instance{Tags: ours}, timeout: after - time.Second, note: "not before 10m0s"},
		"the workspace objects": {other: sim.Instance{Tags: ours}, obstacle: errors.New("it is in use"),
			note: "held back, since it is in use"},
		"another tag value": {other: sim.Instance{Tags: sim.Tags("Vendor=Databricks", "Team=Data")},
			terminated: "i-stuck", note: "1 left alone"},
		"another vendor": {other: sim.Instance{Tags: sim.Tags("Team=data")}, terminated: "i-stuck",
			note: "1 left alone"},
		"another subnet": {other: sim.Instance{Subnet: sim.OtherSubnet, Tags: ours}, terminated: "i-stuck",
			note: "1 left alone"},
		"a new launch time": {other: sim.Instance{Tags: ours,
			Launched: time.Date(2000, 1, 1, 0, 0, 1, 0, time.UTC)}, note: "i-other was launched after"},
		"a new id": {other: sim.Instance{Tags: sim.Tags("Vendor=Databricks")}, arrives: time.Minute,
			note: "i-other was launched after"},
	} {
		t.Run(name, func(t *testing.T) {
			ec2 := testenv.Started(t, sim.NewEC2())
			ec2.IgnoreFilters()
			client := testenv.Client()
			client.Transport = ec2
			synctest.Test(t, func(t *testing.T) {
				c.other.ID = "i-other"
				ec2.Launch(sim.Instance{ID: "i-stuck", Tags: ours})
				time.AfterFunc(c.arrives, func() { ec2.Launch(c.other) })
				synctest.Wait()

				terminator := &aws.Terminator{Drain: watchWith(t, client, ec2, subnet), Began: time.Now(), After: after,
					Tags:            map[string]string{"Team": "data"},
					CheckTerminable: func(context.Context) error { return c.obstacle }}
				if c.timeout == 0 {
					c.timeout = after + time.Minute
				}
				check := observe.Check{Name: "instances", Probe: terminator.ListAndTerminate}
				report := testenv.Wait(t.Context(), wait.DefaultPolicy(c.timeout, 0), check)

				testenv.Equal(t, strings.Join(terminator.Terminated, " "), c.terminated)
				testenv.Equal(t, ec2.Count("Action=TerminateInstances"), min(len(c.terminated), 1))
				testenv.Equal(t, report.Outcome == wait.Opened, c.note == "")
				testenv.Contains(t, report.Detail(), c.note)
			})
		})
	}
}

func TestManyInstancesCostLinearly(t *testing.T) {
	measure := func(count int) (allocated uint64, requests int, report wait.Report) {
		ec2 := testenv.Started(t, sim.NewEC2())
		for n := range count {
			ec2.Launch(sim.Instance{ID: fmt.Sprintf("i-%017d", n), Tags: ours})
		}
		instances := watch(t, ec2, subnet).Instances
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		seen := instances(t.Context())
		runtime.ReadMemStats(&after)
		seen.Verdict = wait.Failed
		last := observe.Check{Name: "instances", Probe: func(context.Context) wait.Observation { return seen }}
		return after.TotalAlloc - before.TotalAlloc, ec2.Count(""),
			testenv.Wait(t.Context(), wait.DefaultPolicy(time.Hour, 0), last)
	}
	small, _, _ := measure(500)
	large, requests, report := measure(5000)
	testenv.Equal(t, requests, 50)
	testenv.Contains(t, report.Detail(), "instances left: 5000", "and 4985 more")
	if large > 12*small || len(report.Detail()) > 2000 {
		t.Errorf("%d bytes for 500 and %d for 5000, with an error of %d characters", small, large, len(report.Detail()))
	}
}

func TestSharedFilesFromTheBlock(t *testing.T) {
	ec2 := testenv.Started(t, sim.NewEC2())
	configFile := testenv.File(t, "config", "[profile ci]\nregion = eu-north-1\n")
	t.Setenv("HOME", filepath.Dir(configFile))
	drain, err := aws.Watch(testenv.Client(),
		aws.Settings{Profile: "ci", Endpoint: ec2.URL, ConfigFiles: []string{"~/config"},
			CredentialsFiles: []string{testenv.File(t, "keys",
				"[ci]\naws_access_key_id = "+sim.AccessKey+"\naws_secret_access_key = s\n")}}, subnet)
	testenv.NoError(t, err)
	testenv.Equal(t, drain.Exists(t.Context()).Verdict, wait.Ready)
	testenv.Contains(t, ec2.Requests("")[0].Header.Get("Authorization"), sim.AccessKey, "eu-north-1")
}
