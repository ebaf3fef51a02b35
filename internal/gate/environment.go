package gate

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/service/aws"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	dbauth "terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/usertext"
)

// Environment is what all gates of one provider share. Files and variables are read at first use, so that they cannot
// break a plan, and a file that the same apply writes is found.
type Environment struct {
	Secrets *redact.Redactor
	// Spelling is the front end's way to name an argument.
	Spelling message.Spelling
	// Client and Azure return the same value each time.
	Client func() (probe.Client, error)
	Azure  func() (*auth.Credential, error)

	program    string
	settings   *Settings
	workspaces dbauth.Shared
}

// ErrUnknownSettings refuses to treat an unknown setting as an empty one: the variables could lead to the wrong account.
var ErrUnknownSettings = errors.New("the provider block has a value that is not known yet")

// NewEnvironment makes no request and reads no file.
func NewEnvironment(settings *Settings, network probe.Network, userAgent string) *Environment {
	env := &Environment{Secrets: &redact.Redactor{}, Spelling: message.HCL, program: userAgent, settings: settings}
	env.Client = sync.OnceValues(func() (probe.Client, error) {
		return settings.configure(probe.Client{Network: network, Secrets: env.Secrets, Limiter: probe.NewLimiter(),
			UserAgent: userAgent})
	})
	env.Azure = sync.OnceValues(func() (*auth.Credential, error) {
		client, err := env.Client()
		if err != nil {
			return nil, err
		}
		return auth.NewCredential(client, settings.forAzure())
	})
	return env
}

func (s *Settings) configure(client probe.Client) (probe.Client, error) {
	if s.root.HasUnknown() {
		return client, ErrUnknownSettings
	}
	if s.caFile.Get() == "" {
		return client, nil
	}
	roots, err := usertext.Read(s.caFile.Get())
	if err == nil {
		client, err = client.WithRoots(roots)
	}
	if err != nil {
		return client, message.Errorf("${provider.ca_file} cannot be used: %v", err)
	}
	return client, nil
}

// Databricks chooses the credentials for a workspace or an account. It makes no request.
func (e *Environment) Databricks(target databricks.Target) (*databricks.Session, error) {
	client, err := e.Client()
	if err != nil {
		return nil, err
	}
	return dbauth.Access{Client: client, Settings: values(e.settings.databricksTexts), Azure: e.Azure,
		Shared: &e.workspaces}.Open(target)
}

// EC2 prepares to watch a network. An empty region means the provider's.
func (e *Environment) EC2(region string, network aws.Network) (*aws.Drain, error) {
	client, err := e.Client()
	if err != nil {
		return nil, err
	}
	settings := e.settings.forAWS()
	settings.Region = cmp.Or(region, settings.Region)
	return aws.Watch(client, settings, network)
}

func (e *Environment) skipsDrain() (bool, error) {
	variable := strings.TrimSpace(os.Getenv("READINESS_SKIP_DRAIN"))
	if e.settings.skipDrain.Get() || variable == "" {
		return e.settings.skipDrain.Get(), nil
	}
	skip, err := strconv.ParseBool(variable)
	if err != nil {
		return false, errors.New("READINESS_SKIP_DRAIN must be true or false")
	}
	return skip, nil
}
