package linefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
)

func TestABurstAfterACutOffLineArrivesWhole(t *testing.T) {
	const cutOff, lines = `{"cut`, 5000
	path := filepath.Join(t.TempDir(), "lines")
	if err := os.WriteFile(path, []byte(cutOff), 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		file := Open(path)
		for range lines {
			file.Write("line")
		}
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
	})
	if got, _ := os.ReadFile(path); string(got) != cutOff+"\n"+strings.Repeat("line\n", lines) {
		t.Errorf("the file has %d lines, and starts with %.20q", strings.Count(string(got), "\n"), got)
	}
}
