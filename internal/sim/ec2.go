package sim

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The simulated account's network and keys.
const (
	VPC         = "vpc-0a"
	Subnet      = "subnet-0a"
	OtherSubnet = "subnet-0b"
	AccessKey   = "AKIASIMULATED"
	RoleKey     = "ASIASIMULATEDROLE"
	AWSAccount  = "111111111111"
)

// Another account, which sees none of the above.
const (
	OtherAWSAccount = "222222222222"
	OtherAccessKey  = "AKIAOTHERACCOUNT"
)

// Instance is an EC2 instance. It runs in Subnet since an hour ago, unless it says otherwise.
type Instance struct {
	ID       string    `xml:"instanceId"`
	Subnet   string    `xml:"subnetId"`
	State    string    `xml:"instanceState>name"`
	Launched time.Time `xml:"launchTime"`
	Tags     []Tag     `xml:"tagSet>item"`
	Zone     string    `xml:"placement>availabilityZone"`
	// Protected fails a call to terminate it, and saves the call's other instances in its zone.
	Protected bool `xml:"-"`
}

// Tag is an instance's tag.
type Tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

// Tags reads "key=value" pairs.
func Tags(pairs ...string) (tags []Tag) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		tags = append(tags, Tag{key, value})
	}
	return tags
}

// Interface is a network interface in Subnet.
type Interface struct {
	ID         string      `xml:"networkInterfaceId"`
	Type       string      `xml:"interfaceType"`
	Managed    bool        `xml:"requesterManaged"`
	Attachment *Attachment `xml:"attachment"`
}

// Attachment joins an interface to an instance.
type Attachment struct {
	Instance string `xml:"instanceId"`
}

// EC2 speaks as much of the query protocol, and of STS, as a drain uses.
type EC2 struct {
	*Server

	mu         sync.Mutex
	instances  []Instance
	interfaces []Interface
	careless   bool
}

// NewEC2 starts an account with one VPC and two subnets.
func NewEC2() *EC2 {
	e := &EC2{Server: NewServer(TLS())}
	e.mux.HandleFunc("POST /", e.serve)
	return e
}

// Launch adds instances.
func (e *EC2) Launch(instances ...Instance) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, i := range instances {
		i.Subnet, i.State = cmp.Or(i.Subnet, Subnet), cmp.Or(i.State, "running")
		i.Launched = cmp.Or(i.Launched, time.Now().Add(-time.Hour)).UTC()
		e.instances = append(e.instances, i)
	}
}

// SetInterfaces replaces the interfaces.
func (e *EC2) SetInterfaces(interfaces ...Interface) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.interfaces = interfaces
}

// IgnoreFilters makes every list return everything, as a faulty proxy might.
func (e *EC2) IgnoreFilters() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.careless = true
}

// SetState moves instances to a state.
func (e *EC2) SetState(state string, ids ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for at, i := range e.instances {
		if slices.Contains(ids, i.ID) {
			e.instances[at].State = state
		}
	}
}

// EC2Error answers as EC2 does.
func EC2Error(status int, code string) Reply {
	return Text(status, "<Response><Errors><Error><Code>"+code+"</Code><Message>EC2 says no.</Message></Error></Errors></Response>")
}

func numbered(r *http.Request, prefix string) (values []string) {
	for n := 1; r.PostForm.Has(fmt.Sprint(prefix, ".", n)); n++ {
		values = append(values, r.PostForm.Get(fmt.Sprint(prefix, ".", n)))
	}
	return values
}

func (e *EC2) serve(w http.ResponseWriter, r *http.Request) {
	action, signature := r.PostFormValue("Action"), r.Header.Get("Authorization")
	if strings.Contains(signature, OtherAccessKey) {
		emptyAccount(action)(w, r, nil)
		return
	}
	if !strings.Contains(signature, AccessKey) && !strings.Contains(signature, RoleKey) {
		EC2Error(http.StatusUnauthorized, "AuthFailure")(w, r, nil)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()

	var content string
	switch action {
	case "AssumeRole":
		content = "<AssumeRoleResult><Credentials><AccessKeyId>" + RoleKey + "</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>" +
			"<SessionToken>role-session-token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult>"
	case "GetCallerIdentity":
		content = callerIn(AWSAccount)
	case "TerminateInstances":
		if r.PostFormValue("DryRun") == "true" {
			EC2Error(http.StatusPreconditionFailed, "DryRunOperation")(w, r, nil)
			return
		}
		if !e.terminate(numbered(r, "InstanceId")) {
			EC2Error(http.StatusBadRequest, "OperationNotPermitted")(w, r, nil)
			return
		}
		content = "<instancesSet/>"
	case "DescribeInstances":
		content = e.instancePage(r)
	case "DescribeNetworkInterfaces":
		content = set("networkInterfaceSet", e.interfaces)
	case "DescribeVpcs", "DescribeSubnets":
		kind := strings.TrimSuffix(strings.TrimPrefix(action, "Describe"), "s")
		element := strings.ToLower(kind)
		for _, id := range numbered(r, kind+"Id") {
			if !slices.Contains([]string{VPC, Subnet, OtherSubnet}, id) {
				EC2Error(http.StatusBadRequest, "Invalid"+kind+"ID.NotFound")(w, r, nil)
				return
			}
			content += fmt.Sprintf("<item><%sId>%s</%[1]sId></item>", element, id)
		}
		content = fmt.Sprintf("<%sSet>%s</%[1]sSet>", element, content)
	}
	queryAnswer(action, content)(w, r, nil)
}

func queryAnswer(action, content string) Reply {
	return Text(http.StatusOK, fmt.Sprintf("<%sResponse>%s</%[1]sResponse>", action, content))
}

func callerIn(account string) string {
	return "<GetCallerIdentityResult><Account>" + account + "</Account></GetCallerIdentityResult>"
}

func emptyAccount(action string) Reply {
	switch action {
	case "GetCallerIdentity":
		return queryAnswer(action, callerIn(OtherAWSAccount))
	case "DescribeInstances":
		return queryAnswer(action, "<reservationSet/>")
	case "DescribeNetworkInterfaces":
		return queryAnswer(action, "<networkInterfaceSet/>")
	case "DescribeVpcs":
		return EC2Error(http.StatusBadRequest, "InvalidVpcID.NotFound")
	case "DescribeSubnets":
		return EC2Error(http.StatusBadRequest, "InvalidSubnetID.NotFound")
	}
	return EC2Error(http.StatusBadRequest, "InvalidInstanceID.NotFound")
}

func (e *EC2) terminate(ids []string) (all bool) {
	savedZones := map[string]bool{}
	for _, i := range e.instances {
		if i.Protected && slices.Contains(ids, i.ID) {
			savedZones[i.Zone] = true
		}
	}
	for at, i := range e.instances {
		if slices.Contains(ids, i.ID) && !savedZones[i.Zone] {
			e.instances[at].State = "terminated"
		}
	}
	return len(savedZones) == 0
}

func set[T any](name string, items []T) string {
	return string(must(xml.Marshal(struct {
		XMLName xml.Name
		Items   []T `xml:"item"`
	}{xml.Name{Local: name}, items})))
}

// instancePage filters after it has cut the page, as EC2 does, so a page can be empty and still have a token.
func (e *EC2) instancePage(r *http.Request) string {
	const pageSize = 100
	from, _ := strconv.Atoi(r.PostFormValue("NextToken"))
	page := slices.Clone(e.instances[from:min(from+pageSize, len(e.instances))])
	for n := 1; !e.careless && r.PostForm.Has(fmt.Sprintf("Filter.%d.Name", n)); n++ {
		name, values := r.PostForm.Get(fmt.Sprintf("Filter.%d.Name", n)), numbered(r, fmt.Sprintf("Filter.%d.Value", n))
		page = slices.DeleteFunc(page, func(i Instance) bool {
			if key, isTag := strings.CutPrefix(name, "tag:"); isTag {
				return !slices.Contains(i.Tags, Tag{key, values[0]})
			}
			return !slices.Contains(values, map[string]string{"subnet-id": i.Subnet, "vpc-id": VPC}[name])
		})
	}
	content := "<reservationSet><item>" + set("instancesSet", page) + "</item></reservationSet>"
	if from+pageSize < len(e.instances) {
		content += fmt.Sprintf("<nextToken>%d</nextToken>", from+pageSize)
	}
	return content
}
