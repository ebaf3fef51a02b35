package access

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/url"
	"time"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// The oldest version with bearer tokens is 2017-11-09. This one is in every cloud, and in emulators.
const storageAPIVersion = "2021-08-06"

func newStorage(c *azure.Client, role string) *dataPlane {
	return newDataPlane(c, storageScope, role, http.Header{"X-Ms-Version": {storageAPIVersion}, "Accept": {"*/*"}})
}

func (d *dataPlane) askStorage(ctx context.Context, method string, target *url.URL) azure.Response {
	dated := *d // Attempts overlap, so each has its own header.
	dated.Header = d.Header.Clone()
	dated.Header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
	got := dated.ask(ctx, method, target)
	if lacksContainer(got) {
		got.Problem.Hint = "The container does not exist. Check its name. If it is created after this gate, " +
			"set ${storage_container.must_exist = false}, which makes the check indirect."
	}
	return got
}

func lacksContainer(got azure.Response) bool {
	return got.Status == http.StatusNotFound && got.Gone && azure.ReadError(got.Reply).Has("ContainerNotFound", "FilesystemNotFound")
}

// passWithoutContainer has no evidence, or a rule for 404 would take the pass for an error.
func passWithoutContainer() wait.Observation {
	return wait.Observation{Verdict: wait.Ready, State: "not refused, with no container yet"}
}

// ListContainer is the probe that passes when the caller may list the container's blobs.
// Listing the containers themselves needs no data role.
// Unless the container must exist, Storage's word that it is missing passes too.
func ListContainer(c *azure.Client, container Container, mustExist bool) wait.Probe {
	service := newStorage(c, "Storage Blob Data Reader or Contributor")
	query := "restype=container&comp=list&maxresults=1"
	if container.IsDataLake {
		query = "resource=filesystem&recursive=false&maxResults=1"
	}
	return func(ctx context.Context) wait.Observation {
		got := service.askStorage(ctx, http.MethodGet, withPath(container.URL, "", query))
		switch {
		case !mustExist && lacksContainer(got):
			return passWithoutContainer()
		case container.IsDataLake:
			var page struct{ Paths []json.RawMessage }
			return judgeListing(got, got.Decode(&page) == nil && page.Paths != nil)
		}
		var root struct{ XMLName xml.Name }
		return judgeListing(got, xml.Unmarshal(got.Body, &root) == nil && root.XMLName.Local == "EnumerationResults")
	}
}

// BlobCanary puts an empty blob into the container, and deletes it.
func BlobCanary(c *azure.Client, container Container, mustExist bool) *canary.Canary {
	const role = "Storage Blob Data Contributor"
	store := blobStore{container, mustExist, newStorage(c, role), newStorage(c, role)}
	if !container.IsDataLake {
		store.writer.Header.Set("X-Ms-Blob-Type", "BlockBlob")
	}
	return canary.New(store)
}

type blobStore struct {
	container       Container
	mustExist       bool
	writer, remover *dataPlane
}

func (b blobStore) Write(ctx context.Context, name string) (wait.Observation, httpcall.WriteStatus) {
	target := withPath(b.container.URL, "/"+name, "")
	if b.container.IsDataLake {
		target.RawQuery = "resource=file"
	}
	// Only the write may outlive the attempt, and not the sign-in before it.
	if _, failure := b.writer.Client.Tokens.Token(ctx, storageScope); failure != nil {
		return *failure, httpcall.NotWritten
	}
	ctx, cancel := httpcall.Outlive(ctx)
	defer cancel()

	switch got := b.writer.askStorage(ctx, http.MethodPut, target); {
	case !b.mustExist && lacksContainer(got):
		return passWithoutContainer(), httpcall.NotWritten
	case got.Problem != nil:
		return *got.Problem, got.WriteStatus(got.Header.Get("x-ms-error-code") != "")
	case got.Status != http.StatusCreated || !got.Empty() ||
		(!azure.HasRequestID(got.Reply) && got.Header.Get("ETag") == ""):
		return got.UnexpectedBody(), httpcall.MaybeWritten
	default:
		return got.WithVerdict(wait.Observation{Verdict: wait.Ready}), httpcall.Written
	}
}

func (b blobStore) Remove(ctx context.Context, name string) (found bool, problem *wait.Observation) {
	switch got := b.remover.askStorage(ctx, http.MethodDelete, withPath(b.container.URL, "/"+name, "")); {
	case got.Problem == nil && got.Empty():
		return azure.HasRequestID(got.Reply), nil
	case got.Problem == nil:
		return false, new(got.UnexpectedBody())
	case got.Status == http.StatusNotFound &&
		azure.ReadError(got.Reply).Has("BlobNotFound", "PathNotFound", "ContainerNotFound", "FilesystemNotFound"):
		return false, nil
	default:
		return false, got.Problem
	}
}

func (blobStore) Overwrites() bool { return true }

func (b blobStore) Describe(name string) string {
	return "the blob " + b.container.URL.String() + "/" + name
}
