package aws

import (
	"cmp"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"terraform-provider-readiness/internal/message"
)

// describe shows only the end of the key's id, as aws configure list does.
func (s Settings) describe(keys aws.Credentials) (method, principal string) {
	method, _, _ = strings.Cut(keys.Source, ":") // A file's path follows.
	return method, cmp.Or(s.RoleARN, "the key that ends in "+keys.AccessKeyID[max(0, len(keys.AccessKeyID)-4):])
}

// sharedFilesHint names the files that the SDK reads. It silently drops a profile that follows a byte order mark.
func (s Settings) sharedFilesHint() message.Text {
	inForce := func(given []string, variable, standard string) string {
		return cmp.Or(strings.Join(given, ", "), os.Getenv(variable), standard)
	}
	return message.Format("Profiles come from %s and %s, which must be UTF-8 with no byte order mark.",
		inForce(s.CredentialsFiles, "AWS_SHARED_CREDENTIALS_FILE", config.DefaultSharedCredentialsFilename()),
		inForce(s.ConfigFiles, "AWS_CONFIG_FILE", config.DefaultSharedConfigFilename()))
}
