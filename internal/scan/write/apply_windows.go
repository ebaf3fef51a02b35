package write

import (
	"io/fs"
	"os"
	"syscall"
)

// hardLinks is 0 if the file system does not say.
func hardLinks(path string, _ fs.FileInfo) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }() // It was only read.
	var info syscall.ByHandleFileInformation
	_ = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return int(info.NumberOfLinks)
}

// On Windows, a new file takes its permissions from its folder, and only writing it shows whether that is allowed.

func checkAccess(string, fs.FileInfo) error { return nil }

func copyOwner(*os.File, fs.FileInfo) error { return nil }
