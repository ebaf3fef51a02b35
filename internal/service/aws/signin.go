package aws

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/usertext"
)

// describe shows only the end of the key's id, as aws configure list does.
func (s Settings) describe(keys aws.Credentials) (method, principal string) {
	method, _, _ = strings.Cut(keys.Source, ":") // A file's path follows.
	return method, cmp.Or(s.RoleARN, "the key that ends in "+keys.AccessKeyID[max(0, len(keys.AccessKeyID)-4):])
}

// markedFile names a shared file with a byte order mark. The SDK takes only paths, and drops the profile behind the mark
// without a word. The other profiles can still work, so this only explains a failure.
func (s Settings) markedFile() message.Text {
	inForce := func(given []string, variable, standard string) []string {
		if len(given) > 0 {
			return expandPaths(given)
		}
		return []string{cmp.Or(os.Getenv(variable), standard)}
	}
	for _, path := range slices.Concat(
		inForce(s.CredentialsFiles, "AWS_SHARED_CREDENTIALS_FILE", config.DefaultSharedCredentialsFilename()),
		inForce(s.ConfigFiles, "AWS_CONFIG_FILE", config.DefaultSharedConfigFilename()),
	) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if content, _ := usertext.ReadBytes(path); usertext.Decode(content) != string(content) {
			return message.Format("%s starts with a byte order mark, which the AWS SDK cannot read. Save it as UTF-8 without one.", path)
		}
	}
	return ""
}

func (s Settings) explain(err error) error {
	if cause := s.markedFile(); cause != "" {
		return message.Errorf("%v. %s", err, cause)
	}
	return err
}
