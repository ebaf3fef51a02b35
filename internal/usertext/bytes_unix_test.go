//go:build unix

package usertext

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAPipeIsReadOrGivenUp(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() { _ = os.WriteFile(pipe, []byte("text"), 0o600) }()
	if text, err := Read(pipe); text != "text" {
		t.Fatalf("got %q, %v", text, err)
	}

	defer func(usual time.Duration) { pipePatience = usual }(pipePatience)
	if _, err := Read("/dev/zero"); !strings.Contains(fmt.Sprint(err), "more than 64 MB") {
		t.Errorf("an endless device gave %v", err)
	}
	pipePatience = 10 * time.Millisecond
	if _, err := Read(pipe); !strings.Contains(fmt.Sprint(err), "did not end within") {
		t.Errorf("a silent pipe gave %v", err)
	}
}
