//go:build compat

package release_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// listing is what a registry holds for one version on one platform.
type listing struct {
	zip, sums, signature, manifest []byte
	// shasum is the zip's checksum as the registry's API states it. Nothing signs that reply.
	shasum string
	key    signingKey
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// serve speaks the provider registry protocol over TLS on loopback.
func (l listing) serve(t *testing.T) *sim.Server {
	var manifest struct {
		Metadata struct {
			Protocols json.RawMessage `json:"protocol_versions"`
		}
	}
	testenv.NoError(t, json.Unmarshal(l.manifest, &manifest))
	protocols := manifest.Metadata.Protocols

	registry := testenv.Started(t, sim.NewServer(sim.TLS()))
	files := registry.URL + "/files/" + distPrefix
	const provider = "/v1/providers/" + testenv.Source + "/"
	for path, body := range map[string]string{
		"/.well-known/terraform.json": `{"providers.v1": "/v1/providers/"}`,
		provider + "versions": fmt.Sprintf(`{"versions": [{"version": %q, "protocols": %s,
			"platforms": [{"os": "linux", "arch": %q}]}]}`,
			distVersion, protocols, runtime.GOARCH),
		provider + distVersion + "/download/linux/" + runtime.GOARCH: fmt.Sprintf(`{
			"protocols": %s, "os": "linux", "arch": %q, "filename": %q, "shasum": %q,
			"download_url": %q, "shasums_url": %q, "shasums_signature_url": %q,
			"signing_keys": {"gpg_public_keys": [{"key_id": %q, "ascii_armor": %q}]}}`,
			protocols, runtime.GOARCH, distPrefix+distZip, l.shasum,
			files+distZip, files+"SHA256SUMS", files+"SHA256SUMS.sig", l.key.id, l.key.public),
		"/files/" + distPrefix + distZip:          string(l.zip),
		"/files/" + distPrefix + "SHA256SUMS":     string(l.sums),
		"/files/" + distPrefix + "SHA256SUMS.sig": string(l.signature),
	} {
		contentType := "application/json"
		if strings.HasPrefix(path, "/files/") {
			contentType = "application/octet-stream"
		}
		registry.Script("GET "+path+"$", sim.Always(sim.Text(200, body, "Content-Type", contentType)))
	}
	return registry
}

// withAnotherFile is a zip that would still install and run, so that only a checksum can refuse it.
func withAnotherFile(t *testing.T, original []byte) []byte {
	reader, err := zip.NewReader(bytes.NewReader(original), int64(len(original)))
	testenv.NoError(t, err)
	var changed bytes.Buffer
	writer := zip.NewWriter(&changed)
	for _, file := range reader.File {
		testenv.NoError(t, writer.Copy(file))
	}
	_, err = writer.Create("added")
	testenv.NoError(t, err)
	testenv.NoError(t, writer.Close())
	return changed.Bytes()
}

// projectOn takes the provider from the registry alone: it has no mirror, and any other host is a dead end.
func projectOn(t *testing.T, cli string, registry *sim.Server) *testenv.Project {
	config, variables := smoke(t)
	_, throughProxy := deadEnd(t)
	project := testenv.BareProject(t, config)
	project.Write("versions.tf", strings.Replace(testenv.Requirement, testenv.Source,
		registry.Address()+"/"+testenv.Source, 1))
	project.CLI = testenv.Tool(t, cli)
	project.Env = slices.Concat(variables, []string{throughProxy, "HOME=" + t.TempDir(), "TF_CLI_CONFIG_FILE=",
		"SSL_CERT_FILE=" + testenv.RootFile})
	return project
}

func installsFromARegistry(t *testing.T, release listing) {
	for _, cli := range []string{"terraform", "tofu", "terraform-oldest"} {
		t.Run(cli, func(t *testing.T) {
			project := projectOn(t, cli, release.serve(t))
			testenv.Contains(t, project.Run("init"), testenv.Source+" v"+distVersion, "signed, key ID "+release.key.id)
			testenv.Contains(t, project.Read(".terraform.lock.hcl"), "zh:"+release.shasum)
			testenv.Contains(t, project.Run("apply"), "5 added")
			project.Run("plan", "-detailed-exitcode")
			testenv.Contains(t, project.Run("destroy"), "5 destroyed")
		})
	}
}

// movesToARegistry follows the installing guide.
func movesToARegistry(t *testing.T, release listing) {
	registry := release.serve(t)
	project := projectOn(t, "terraform", registry)
	published, variables := project.Read("versions.tf"), project.Env

	project.Write("versions.tf", testenv.Requirement)
	project.Env = append(slices.Clone(variables), mirrorOf(t, release.zip))
	project.Run("init")
	testenv.Contains(t, project.Run("apply"), "5 added")

	project.Write("versions.tf", published)
	project.Env = variables
	run(t, project.Dir, variables, project.CLI, "state", "replace-provider", "-auto-approve", testenv.Source,
		registry.Address()+"/"+testenv.Source)
	testenv.Contains(t, project.Run("init"), "signed, key ID "+release.key.id)
	project.Run("plan", "-detailed-exitcode")
}

func isRefusedOnceChanged(t *testing.T, release listing) {
	// Each listing hides the change from one more of the CLI's checks.
	changedZip := release
	changedZip.zip = withAnotherFile(t, release.zip)
	changedReply := changedZip
	changedReply.shasum = checksum(changedZip.zip)
	changedSums := changedReply
	changedSums.sums = bytes.Replace(release.sums, []byte(release.shasum), []byte(changedReply.shasum), 1)
	wrongKey := release
	wrongKey.key = newSigningKey(t)

	for name, test := range map[string]struct {
		listing listing
		want    string
	}{
		"zip":                 {changedZip, "archive has incorrect checksum"},
		"zip and reply":       {changedReply, "checksum list has unexpected SHA-256 hash"},
		"zip, reply and sums": {changedSums, "invalid signature"},
		"key":                 {wrongKey, "unknown issuer"},
	} {
		for _, cli := range []string{"terraform", "tofu"} {
			t.Run(name+"/"+cli, func(t *testing.T) {
				project := projectOn(t, cli, test.listing.serve(t))
				testenv.Contains(t, project.Fail("init"), test.want)
				testenv.Equal(t, project.Read(".terraform.lock.hcl"), "")
			})
		}
	}
}
