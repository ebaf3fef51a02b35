package usertext_test

import (
	"fmt"
	"os"
	"testing"

	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/usertext"
)

func TestAFileReadsTheSameOrSaysWhyNot(t *testing.T) {
	for content, want := range map[string]string{
		"ab\r\n": "ab", "\ufeffab": "ab", "\xff\xfea\x00b\x00": "ab", "\xfe\xff\x00a\x00b": "ab", "a\x00b\x00": "",
	} {
		text, err := usertext.Read(testenv.File(t, "file", content))
		testenv.Equal(t, usertext.Trim(text), want)
		if want == "" {
			testenv.Contains(t, fmt.Sprint(err), "UTF-16 with no byte order mark")
		} else {
			testenv.NoError(t, err)
		}
	}
}

func TestAFilePastTheLimitIsNamed(t *testing.T) {
	path := testenv.File(t, "huge", "")
	testenv.NoError(t, os.Truncate(path, 64<<20+1))
	_, err := usertext.Read(path)
	testenv.Contains(t, fmt.Sprint(err), path, "more than 64 MiB")
}
