//go:build !windows

package textfile

import (
	"os"
	"strings"
)

// MakeFolder creates a folder and its missing parents, for the user alone. One that exists stays as it is.
func MakeFolder(path string) error { return os.MkdirAll(path, FolderMode) }

// IsPrivate reports whether only its owner and the administrators can get at a file or folder.
func IsPrivate(path string) (bool, error) {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&^FolderMode == 0, err
}

// PrivacyCommand returns the command that makes a folder private.
func PrivacyCommand(folder string) string {
	return "chmod 700 '" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
}
