//go:build unix

package write

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

func status(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func hardLinks(_ string, info fs.FileInfo) int { return int(status(info).Nlink) } //nolint:gosec // It is small.

// checkAccess says whether a new file can be made in the target's folder, and given its owner and group.
func checkAccess(target string, info fs.FileInfo) error {
	folder, err := os.Stat(filepath.Dir(target))
	if err != nil {
		return err
	}
	if folder.Mode()&0o222 == 0 || unix.Access(filepath.Dir(target), unix.W_OK) != nil {
		return errors.New("its folder is read-only")
	}
	groups, _ := os.Getgroups() // The main group is enough for most files.
	groups = append(groups, os.Getegid(), int(status(folder).Gid))
	isOurs := int(status(info).Uid) == os.Geteuid() && slices.Contains(groups, int(status(info).Gid))
	if !isOurs && os.Geteuid() != 0 {
		return errors.New("it belongs to another user or group, and would lose its owner")
	}
	return nil
}

func copyOwner(file *os.File, from fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	want, got := status(from), status(info)
	if want.Uid == got.Uid && want.Gid == got.Gid {
		return nil // Some file systems refuse any change of owner.
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
