//go:build unix

package write

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func oldFiles(t *testing.T, count int) (edits []Edit) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := range count {
		edits = append(edits, Edit{Path: fmt.Sprintf("%d.tf", i), Before: []byte("old"), After: []byte("new")})
		testenv.NoError(t, os.WriteFile(edits[i].Path, edits[i].Before, 0o600))
	}
	return edits
}

// folder counts the files by their text, with any temporary ones.
func folder(t *testing.T) string {
	t.Helper()
	names, err := filepath.Glob("*")
	testenv.NoError(t, err)
	counts := map[string]int{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		testenv.NoError(t, err)
		counts[string(text)]++
	}
	return fmt.Sprint(counts)
}

func TestAFailedRenameIsRolledBack(t *testing.T) {
	err := apply(t.Context(), oldFiles(t, 3), func(from, to string) error {
		if filepath.Base(to) == "2.tf" {
			return errors.New("in use")
		}
		return os.Rename(from, to)
	})
	testenv.Contains(t, fmt.Sprint(err), "nothing was written, since 2.tf cannot be replaced: in use")
	testenv.Equal(t, folder(t), "map[old:3]")
}

func TestAFailedRollbackKeepsTheOldText(t *testing.T) {
	renames := 0
	err := apply(t.Context(), oldFiles(t, 2), func(from, to string) error {
		if renames++; renames > 1 {
			return errors.New("in use")
		}
		return os.Rename(from, to)
	})
	testenv.Contains(t, fmt.Sprint(err), "0.tf stays rewritten, and its old text is in")
	testenv.Equal(t, folder(t), "map[new:1 old:2]")
}

func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		signal.Ignore(sent) // Until Apply asks for it.
		edits := oldFiles(t, 1)
		// Apply blocks on reading a pipe, at a point where it has made its temporary files.
		testenv.NoError(t, syscall.Mkfifo("pipe", 0o600))
		done := make(chan error)
		go func() { done <- Apply(append(edits, Edit{Path: "pipe", Before: []byte("other")})) }()
		pipe, err := os.OpenFile("pipe", os.O_WRONLY, 0)
		testenv.NoError(t, err)
		testenv.Equal(t, signal.Ignored(sent), false)
		// A signal that arrived after Apply had returned would end this process.
		arrived := make(chan os.Signal, 1)
		signal.Notify(arrived, sent)
		testenv.NoError(t, syscall.Kill(os.Getpid(), sent))
		<-arrived
		signal.Stop(arrived)
		testenv.NoError(t, pipe.Close())
		testenv.Contains(t, fmt.Sprint(<-done), "nothing was written")
		testenv.NoError(t, os.Remove("pipe"))
		testenv.Equal(t, folder(t), "map[old:1]")
	}
}

func TestAnInterruptStopsTheWriteOnlyBeforeItBegins(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	testenv.NoError(t, apply(ctx, oldFiles(t, 2), func(from, to string) error {
		interrupt()
		return os.Rename(from, to)
	}))
	testenv.Equal(t, folder(t), "map[new:2]")
	testenv.Contains(t, fmt.Sprint(apply(ctx, oldFiles(t, 2), os.Rename)), "interrupted")
	testenv.Equal(t, folder(t), "map[old:2]")
}

func TestOwnerAndModeAreKept(t *testing.T) {
	edits := oldFiles(t, 1)
	if os.Geteuid() == 0 {
		testenv.NoError(t, os.Chown("0.tf", 1234, 5678))
	}
	testenv.NoError(t, os.Chmod("0.tf", 0o664))
	describe := func() string {
		info, err := os.Stat("0.tf")
		testenv.NoError(t, err)
		return fmt.Sprint(info.Mode(), status(info).Uid, status(info).Gid)
	}
	before := describe()
	testenv.NoError(t, Apply(edits))
	testenv.Equal(t, describe(), before)
	testenv.Equal(t, folder(t), "map[new:1]")
}

func TestARollbackCoversNewAndRemovedFiles(t *testing.T) {
	edits := append([]Edit{{Path: "added.tf", After: []byte("new")}}, oldFiles(t, 2)...)
	edits[1].After = nil
	err := apply(t.Context(), edits, func(from, to string) error {
		if filepath.Base(to) == "1.tf" {
			return errors.New("in use")
		}
		return os.Rename(from, to)
	})
	testenv.Contains(t, fmt.Sprint(err), "nothing was written")
	testenv.Equal(t, folder(t), "map[old:2]")
	testenv.Contains(t, fmt.Sprint(Apply([]Edit{{Path: "0.tf", After: []byte("new")}})), "exists already")
}
