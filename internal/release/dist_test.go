//go:build compat

package release_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

const (
	distVersion  = "0.9.9"
	distPrefix   = "terraform-provider-readiness_" + distVersion + "_"
	distPlatform = "linux_" + runtime.GOARCH
	distZip      = distPlatform + ".zip"

	commandArchive = "readiness-" + distVersion + "-linux-" + runtime.GOARCH + ".tar.gz"
	commandSums    = "readiness-" + distVersion + "-checksums.txt"
)

// signingKey is a throw-away key in a keyring of its own.
type signingKey struct {
	// keyring is the variable that points gpg at it.
	keyring    []string
	id, public string
}

func newSigningKey(t *testing.T) signingKey {
	// The agent's socket is in this folder, and the path of t.TempDir can be too long for a socket.
	home, err := os.MkdirTemp("", "keyring")
	testenv.NoError(t, err)
	key := signingKey{keyring: []string{"GNUPGHOME=" + home}}
	t.Cleanup(func() {
		stop := exec.Command("gpgconf", "--kill", "all") // the agent of this keyring alone
		stop.Env = append(os.Environ(), key.keyring...)
		_ = stop.Run()
		_ = os.RemoveAll(home)
	})
	run(t, "", key.keyring, "gpg", "--batch", "--passphrase", "", "--quick-generate-key", "throw-away@example.test",
		"rsa2048", "sign", "1d")
	key.id = regexp.MustCompile(`rsa2048/(\w{16})`).FindStringSubmatch(run(t, "", key.keyring, "gpg", "--list-keys",
		"--keyid-format", "long"))[1]
	key.public = run(t, "", key.keyring, "gpg", "--armor", "--export")
	return key
}

func TestDist(t *testing.T) {
	t.Parallel()
	key := newSigningKey(t)
	// With another setting of cgo than the other builds have, every dependency would be compiled again.
	cgo := strings.TrimSpace(run(t, "", nil, "go", "env", "CGO_ENABLED"))
	run(t, testenv.Repository(), key.keyring, "make", "dist",
		"VERSION="+distVersion, "DIST_ONLY="+distPlatform, "DIST_CGO="+cgo, "GPG_FINGERPRINT="+key.id)

	dist := filepath.Join(testenv.Repository(), "dist")
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dist, distPrefix+name))
		testenv.NoError(t, err)
		return content
	}
	release := listing{zip: read(distZip), sums: read("SHA256SUMS"), signature: read("SHA256SUMS.sig"),
		manifest: read("manifest.json"), key: key}
	release.shasum = checksum(release.zip)

	t.Run("signs the provider and its manifest alone", func(t *testing.T) {
		testenv.Contains(t, run(t, dist, key.keyring, "gpg", "--verify", distPrefix+"SHA256SUMS.sig",
			distPrefix+"SHA256SUMS"), "Good signature")
		testenv.Contains(t, string(release.sums), release.shasum+" "+distPrefix+distZip,
			checksum(release.manifest)+" "+distPrefix+"manifest.json")
		testenv.Equal(t, strings.Count(string(release.sums), "\n"), 2)
		testenv.Contains(t, string(release.manifest), `"protocol_versions": ["6.0"]`)
	})
	t.Run("packs the command", func(t *testing.T) {
		unpacked := t.TempDir()
		run(t, unpacked, nil, "tar", "-xzf", filepath.Join(dist, commandArchive))
		testenv.Contains(t, run(t, "", nil, filepath.Join(unpacked, "readiness"), "--version"),
			"readiness version "+distVersion)
	})
	t.Run("signs the command apart", func(t *testing.T) {
		testenv.Contains(t, run(t, dist, key.keyring, "gpg", "--verify", commandSums+".asc", commandSums), "Good signature")
		testenv.Equal(t, run(t, dist, nil, "sha256sum", "--check", commandSums), commandArchive+": OK\n")
	})
	t.Run("uploads nothing else that a registry would take", func(t *testing.T) {
		testenv.Equal(t, strings.Join(uploads(t, dist), " "), strings.Join([]string{
			commandSums, commandSums + ".asc", commandArchive,
			distPrefix + "SHA256SUMS", distPrefix + "SHA256SUMS.sig", distPrefix + distZip,
		}, " "))
	})
	t.Run("installs from a mirror", func(t *testing.T) { installsFromAMirror(t, release.zip) })
	t.Run("installs from a registry", func(t *testing.T) { installsFromARegistry(t, release) })
	t.Run("moves from a mirror to a registry", func(t *testing.T) { movesToARegistry(t, release) })
	t.Run("is refused once changed", func(t *testing.T) { isRefusedOnceChanged(t, release) })
}

// uploads lists, in order, the files that GoReleaser made for the release. The manifest is not one that it makes.
func uploads(t *testing.T, dist string) (names []string) {
	content, err := os.ReadFile(filepath.Join(dist, "artifacts.json"))
	testenv.NoError(t, err)
	var artifacts []struct{ Name, Type string }
	testenv.NoError(t, json.Unmarshal(content, &artifacts))
	for _, artifact := range artifacts {
		if artifact.Type != "Binary" && artifact.Type != "Metadata" {
			names = append(names, artifact.Name)
		}
	}
	slices.Sort(names)
	return names
}

// mirrorOf returns the variable that makes Terraform take the provider from this zip.
func mirrorOf(t *testing.T, zip []byte) string {
	mirror := t.TempDir()
	packed := filepath.Join(mirror, "registry.terraform.io", testenv.Source)
	testenv.NoError(t, os.MkdirAll(packed, 0o750))
	testenv.NoError(t, os.WriteFile(filepath.Join(packed, distPrefix+distZip), zip, 0o600))
	return "TF_CLI_CONFIG_FILE=" + testenv.File(t, "cli.tfrc", testenv.MirrorSettings(mirror))
}

func installsFromAMirror(t *testing.T, zip []byte) {
	config, variables := smoke(t)
	_, throughProxy := deadEnd(t)
	variables = append(variables, throughProxy, mirrorOf(t, zip))

	direct := testenv.BareProject(t, config)
	direct.Env = variables
	testenv.Contains(t, direct.Run("init"), testenv.Source+" v"+distVersion)
	testenv.Contains(t, direct.Run("apply"), "5 added")

	config, _ = smoke(t)
	wrapped := testenv.BareProject(t, config)
	wrapped.Write("terragrunt.hcl", "")
	testenv.Contains(t, run(t, wrapped.Dir, append(variables, "TG_TF_PATH="+testenv.CLI),
		testenv.Tool(t, "terragrunt"), "apply", "-auto-approve", "-no-color"), "5 added")
}
