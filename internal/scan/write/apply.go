package write

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// Apply writes all of the edits or none. A signal stops it before the first file is replaced, and is ignored after.
func Apply(edits []Edit) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return apply(ctx, edits, os.Rename)
}

// staged is an edit with both of its versions on disk, so that undoing it needs no free space.
type staged struct {
	Edit
	target, before, after string
}

func apply(ctx context.Context, edits []Edit, rename func(from, to string) error) error {
	files := make([]staged, len(edits))
	defer func() {
		for _, file := range files {
			// Each may have been renamed or never made, and the error that led here matters more.
			_, _ = os.Remove(file.before), os.Remove(file.after)
		}
	}()
	for i := 0; i < len(edits) && ctx.Err() == nil; i++ {
		if err := files[i].stage(edits[i]); err != nil {
			return fmt.Errorf("nothing was written, since %s cannot be replaced: %w", edits[i].Path, err)
		}
	}
	for _, file := range files {
		if ctx.Err() != nil {
			return errors.New("nothing was written, since the scan was interrupted")
		}
		if file.Before == nil {
			if err := checkNew(file.target); err != nil {
				return fmt.Errorf("nothing was written, since %s cannot be made: %w", file.Path, err)
			}
			continue
		}
		current, err := os.ReadFile(file.target)
		if err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		if !bytes.Equal(current, file.Before) {
			return fmt.Errorf("nothing was written, since %s has changed since it was read", file.Path)
		}
	}
	for i, file := range files {
		if err := put(file.after, file.target, rename); err != nil {
			if stuck := undo(files[:i], rename); stuck != nil {
				return fmt.Errorf("%s cannot be replaced: %w; %w", file.Path, err, stuck)
			}
			return fmt.Errorf("nothing was written, since %s cannot be replaced: %w", file.Path, err)
		}
	}
	return nil
}

// put makes a staged version the target. With no version, the target goes.
func put(version, target string, rename func(from, to string) error) error {
	if version == "" {
		return os.Remove(target)
	}
	return rename(version, target)
}

// undo leaves the old version of a file that it cannot put back.
func undo(files []staged, rename func(from, to string) error) (stuck error) {
	for i, file := range files {
		if err := put(file.before, file.target, rename); err != nil {
			stuck = errors.Join(stuck,
				fmt.Errorf("%s stays rewritten, and its old text is in %s: %w", file.Path, file.before, err))
			files[i].before = ""
		}
	}
	return stuck
}

func (s *staged) stage(edit Edit) (err error) {
	s.Edit = edit
	if edit.Before == nil {
		s.target = edit.Path
		s.after, err = writeBeside(s.target, edit.After)
		return err
	}
	if s.target, err = realPath(edit.Path); err != nil {
		return err
	}
	if err = checkReplaceable(s.target); err != nil {
		return err
	}
	if s.before, err = writeBeside(s.target, edit.Before); err != nil || edit.After == nil {
		return err
	}
	s.after, err = writeBeside(s.target, edit.After)
	return err
}

// checkNew refuses any file or link that has the name.
func checkNew(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, errors.New("it exists already"))
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	return checkAccess(path, folder)
}

// checkReplaceable goes by the mode, so that it gives root the same answer.
func checkReplaceable(target string) error {
	file, err := os.Stat(target)
	if err != nil {
		return err
	}
	if file.Mode()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	if hardLinks(target, file) > 1 {
		return errors.New("it has another hard link, whose users cannot be seen")
	}
	return checkAccess(target, file)
}

// writeBeside makes a file with the owner and mode of the target, or else of its folder,
// under a name that Terraform does not read.
func writeBeside(target string, content []byte) (string, error) {
	info, err := os.Stat(target)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		info, err = os.Stat(filepath.Dir(target))
	}
	if err != nil {
		return "", err
	}
	mode := info.Mode()
	if isNew {
		mode = mode.Perm() & 0o664
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".readiness-*.tmp")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	// A change of owner clears some bits of the mode, so it goes first.
	return file.Name(), errors.Join(err, copyOwner(file, info), file.Chmod(mode), file.Sync(), file.Close())
}
