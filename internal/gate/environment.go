package gate

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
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
	// Client and azure return the same value each time.
	Client func() (httpcall.Client, error)
	azure  func() (*auth.Credential, error)
	// Refreshed is set once a mount cluster has been read, which Terraform does for a plan and never during an apply.
	Refreshed *atomic.Bool

	program, process string
	settings         *Settings
	workspaces       *dbauth.Shared
	// signIns is set in the copy that one wait is given.
	signIns *signIns
}

// ErrUnknownSettings refuses to treat an unknown setting as an empty one: the variables could lead to the wrong account.
var ErrUnknownSettings = errors.New("the provider block has a value that is not known yet")

// NewEnvironment makes no request and reads no file.
func NewEnvironment(settings *Settings, network httpcall.Network, userAgent string) *Environment {
	env := &Environment{Secrets: &redact.Redactor{}, Spelling: message.HCL, program: userAgent, settings: settings,
		process: strings.ToLower(rand.Text()[:12]), workspaces: &dbauth.Shared{}, Refreshed: &atomic.Bool{}}
	env.Client = sync.OnceValues(func() (httpcall.Client, error) {
		return settings.configure(httpcall.Client{Network: network, Secrets: env.Secrets, Limiter: httpcall.NewLimiter(),
			UserAgent: userAgent})
	})
	env.azure = sync.OnceValues(func() (*auth.Credential, error) {
		client, err := env.Client()
		if err != nil {
			return nil, err
		}
		return auth.NewCredential(client, settings.forAzure())
	})
	return env
}

func (s *Settings) configure(client httpcall.Client) (httpcall.Client, error) {
	if s.root.HasUnknown() {
		return client, ErrUnknownSettings
	}
	if s.caFile.Get() == "" {
		return client, nil
	}
	roots, err := usertext.Read(s.caFile.Get())
	if err != nil {
		return client, message.Errorf("${provider.ca_file} cannot be used: %v", err)
	}
	if client, err = client.WithRoots(roots); err != nil {
		return client, message.Errorf("${provider.ca_file} cannot be used: %s: %v", s.caFile.Get(), err)
	}
	return client, nil
}

// Databricks chooses the credentials for a workspace or an account. It makes no request.
func (e *Environment) Databricks(target databricks.Target) (*databricks.Session, error) {
	client, err := e.Client()
	if err != nil {
		return nil, err
	}
	access := dbauth.Access{Client: client, Settings: e.settings.forDatabricks(), Azure: e.azure, Shared: e.workspaces}
	session, err := access.Open(target)
	if err == nil {
		e.signIns.add("Databricks", session.SignIn)
	}
	return session, err
}

// Azure returns the provider's one Azure credential. It makes no request.
func (e *Environment) Azure() (*auth.Credential, error) {
	credential, err := e.azure()
	if err == nil {
		e.signIns.add("Azure", credential.SignIn)
	}
	return credential, err
}

// EC2 prepares to watch a network. An empty region means the provider's.
func (e *Environment) EC2(region string, network aws.Network) (*aws.Drain, error) {
	client, err := e.Client()
	if err != nil {
		return nil, err
	}
	settings := e.settings.forAWS()
	settings.Region = cmp.Or(region, settings.Region)
	settings.SignedIn = e.signIns.addLater("AWS")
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
