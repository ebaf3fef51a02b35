package auth

import (
	"context"
	"net/http"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// fixedToken needs no request, where the SDK would first fetch the host's metadata.
type fixedToken string

func (t fixedToken) Sign(_ context.Context, header http.Header) *wait.Observation {
	header.Set("Authorization", "Bearer "+string(t))
	return nil
}

func (fixedToken) Answered(http.Header, httpcall.Reply) {}

func (fixedToken) SignIn() (method, principal string) { return "pat", "" }
