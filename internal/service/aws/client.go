// Package aws watches EC2 instances and network interfaces drain from a network.
package aws

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/xml"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// DefaultSessionName is what CloudTrail shows for an assumed role, unless the user names the session.
const DefaultSessionName = "terraform-provider-readiness"

// Settings are the provider's aws block. What is empty comes from the usual variables and files.
type Settings struct {
	Region, Profile, RoleARN, ExternalID string
	AccessKey, SecretKey, Token          string
	SessionName, Endpoint                string
	ConfigFiles, CredentialsFiles        []string
	// SignedIn, if set, is told where the keys came from and whose they are, each time that they are used.
	SignedIn func(method, principal string)
}

// operation is one AWS call. It returns the output, or else the reading of what went wrong.
type operation[In, Out any] func(context.Context, *In) (*Out, *wait.Observation)

// api holds the client only inside closures. If it were stored in an interface, the linker keeps all of EC2: 35 MB more.
type api struct {
	region     string
	caller     operation[sts.GetCallerIdentityInput, sts.GetCallerIdentityOutput]
	instances  operation[ec2.DescribeInstancesInput, ec2.DescribeInstancesOutput]
	interfaces operation[ec2.DescribeNetworkInterfacesInput, ec2.DescribeNetworkInterfacesOutput]
	subnets    operation[ec2.DescribeSubnetsInput, ec2.DescribeSubnetsOutput]
	vpcs       operation[ec2.DescribeVpcsInput, ec2.DescribeVpcsOutput]
	terminate  operation[ec2.TerminateInstancesInput, ec2.TerminateInstancesOutput]
	// dryRun takes only an id, so that no caller can make it a real termination. It is nil if EC2 reports success.
	dryRun func(ctx context.Context, id string) *wait.Observation
}

func connect(client httpcall.Client, s Settings) (api, error) {
	cfg, err := loadConfig(client, s)
	if err != nil {
		return api{}, message.Errorf("the AWS settings cannot be used: %v. %s", err, s.sharedFilesHint())
	}
	if cfg.Region == "" {
		return api{}, message.Errorf("there is no AWS region. Set ${aws.region}, ${provider.aws.region} or AWS_REGION. %s",
			s.sharedFilesHint())
	}
	if loaded, isBuildable := cfg.HTTPClient.(*awshttp.BuildableClient); isBuildable {
		client.Roots = loaded.GetTransport().TLSClientConfig.RootCAs // now with AWS_CA_BUNDLE
	}

	service := ec2.NewFromConfig(cfg, func(o *ec2.Options) { o.HTTPClient = strictClient{client} })
	signIn := func(ctx context.Context) *wait.Observation {
		keys, err := cfg.Credentials.Retrieve(ctx)
		if err != nil {
			seen := judge(err)
			seen.Hint = message.Join(seen.Hint, s.sharedFilesHint())
			return new(seen.Preliminary("AWS sign-in"))
		}
		if s.SignedIn != nil {
			s.SignedIn(s.describe(keys))
		}
		client.Secrets.AddIssued(keys.SecretAccessKey, keys.SessionToken)
		return nil
	}
	terminate := judged(signIn, service.TerminateInstances)
	identity := sts.NewFromConfig(cfg, func(o *sts.Options) { o.HTTPClient = strictClient{client} })
	return api{
		region:     cfg.Region,
		caller:     judged(signIn, identity.GetCallerIdentity),
		instances:  judged(signIn, service.DescribeInstances),
		interfaces: judged(signIn, service.DescribeNetworkInterfaces),
		subnets:    judged(signIn, service.DescribeSubnets),
		vpcs:       judged(signIn, service.DescribeVpcs),
		terminate:  terminate,
		dryRun: func(ctx context.Context, id string) *wait.Observation {
			_, answer := terminate(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{id}, DryRun: aws.Bool(true)})
			return answer
		},
	}, nil
}

func judged[In, Out, Options any](
	signIn func(context.Context) *wait.Observation, call func(context.Context, *In, ...func(*Options)) (*Out, error),
) operation[In, Out] {
	return func(ctx context.Context, input *In) (*Out, *wait.Observation) {
		if problem := signIn(ctx); problem != nil {
			return nil, problem
		}
		output, err := call(ctx, input)
		if err != nil {
			return nil, new(judge(err))
		}
		return output, nil
	}
}

// loadConfig reads files and variables. Credentials are fetched later, within an attempt.
func loadConfig(client httpcall.Client, s Settings) (aws.Config, error) {
	client.Secrets.Add(s.SecretKey, s.Token)
	// Only a BuildableClient can take AWS_CA_BUNDLE, which it adds to the pool that it is given.
	if client.Roots != nil {
		client.Roots = client.Roots.Clone()
	}
	forSignIn := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.DialContext, t.Proxy, t.DisableKeepAlives = client.Dialer.DialContext, client.Proxy, true
		t.TLSClientConfig = &tls.Config{RootCAs: client.Roots, MinVersion: tls.VersionTLS12}
	})
	options := []func(*config.LoadOptions) error{
		config.WithRegion(s.Region), config.WithSharedConfigProfile(s.Profile), config.WithBaseEndpoint(s.Endpoint),
		config.WithHTTPClient(forSignIn), config.WithLogger(logging.Nop{}),
		config.WithRetryer(func() aws.Retryer { return aws.NopRetryer{} }),
	}
	if len(s.ConfigFiles) > 0 {
		options = append(options, config.WithSharedConfigFiles(expandPaths(s.ConfigFiles)))
	}
	if len(s.CredentialsFiles) > 0 {
		options = append(options, config.WithSharedCredentialsFiles(expandPaths(s.CredentialsFiles)))
	}
	if s.AccessKey+s.SecretKey != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(s.AccessKey,
			s.SecretKey, s.Token)))
	}
	cfg, err := config.LoadDefaultConfig(context.Background(), options...)
	cfg.RetryMaxAttempts = 0 // AWS_MAX_ATTEMPTS would wrap the retryer.
	if err == nil && s.RoleARN != "" {
		role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), s.RoleARN, func(o *stscreds.AssumeRoleOptions) {
			if o.RoleSessionName = cmp.Or(s.SessionName, DefaultSessionName); s.ExternalID != "" {
				o.ExternalID = &s.ExternalID
			}
		})
		cfg.Credentials = aws.NewCredentialsCache(role,
			func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute })
	}
	return cfg, err
}

// expandPaths reads ~ and variables in each path, as the AWS provider does.
func expandPaths(paths []string) (expanded []string) {
	for _, path := range paths {
		path = os.ExpandEnv(path)
		if home, err := os.UserHomeDir(); err == nil && (strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
			path = filepath.Join(home, path[2:])
		}
		expanded = append(expanded, path)
	}
	return expanded
}

// strictClient refuses a reply that is not a whole EC2 answer. The SDK reads an empty or foreign 200 as an empty list.
type strictClient struct{ client httpcall.Client }

type unusableError struct{ seen wait.Observation }

func (e unusableError) Error() string { return e.seen.State }

func (c strictClient) Do(request *http.Request) (*http.Response, error) {
	if err := httpcall.RequireConfidential(request.URL); err != nil {
		return nil, unusableError{wait.Observation{Verdict: wait.Failed, State: "bad endpoint", Detail: err.Error()}}
	}
	body, err := io.ReadAll(cmp.Or[io.ReadCloser](request.Body, http.NoBody))
	if err != nil {
		return nil, err
	}
	reply := c.client.Do(request.Context(),
		httpcall.Request{Method: request.Method, URL: request.URL, Header: request.Header, Body: body,
			Writes: awsmiddleware.GetOperationName(request.Context()) == "TerminateInstances"})
	if reply.Err != nil {
		return nil, unusableError{httpcall.Unreachable(reply.Err)}
	}
	if reply.Status < http.StatusBadRequest && (reply.Status != http.StatusOK || !isAnswer(reply.Body)) {
		seen := reply.Observe("", "")
		seen.State += " that is not a whole EC2 reply"
		seen.Doubt(observe.DefaultGrace, "Something other than EC2 answered. Check the endpoint and HTTPS_PROXY.")
		return nil, unusableError{seen}
	}
	return &http.Response{Request: request, StatusCode: reply.Status, Header: reply.Header,
		Body: io.NopCloser(bytes.NewReader(reply.Body))}, nil
}

// isAnswer looks for <...Response> with a <...Set> in it, which EC2 sends even for an empty list, or with STS's answer.
func isAnswer(body []byte) bool {
	var root struct {
		XMLName  xml.Name
		Children []struct{ XMLName xml.Name } `xml:",any"`
	}
	if xml.Unmarshal(body, &root) != nil || !strings.HasSuffix(root.XMLName.Local, "Response") {
		return false
	}
	for _, child := range root.Children {
		if strings.HasSuffix(child.XMLName.Local, "Set") || child.XMLName.Local == "GetCallerIdentityResult" {
			return true
		}
	}
	return false
}
