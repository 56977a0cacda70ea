package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// MakeFolder creates a folder and its missing parents, for the user alone. One that exists stays as it is.
// Windows ignores modes, so each new folder gets an ACL that inherits nothing and that its files inherit.
func MakeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return os.MkdirAll(path, FolderMode) // which knows what to say of anything that is there
	}
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return nil
}

func createPrivate(folder string) error {
	user, err := currentUser()
	if err != nil {
		return err
	}
	// Protected, with full access for the user and for the system.
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.String() + ")(A;OICI;FA;;;SY)")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateDirectory(name, &attributes)
}

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

// IsPrivate reports whether only its owner and the administrators can get at a file or folder.
func IsPrivate(path string) (bool, error) {
	user, err := currentUser()
	if err != nil {
		return false, err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false, err
	}
	list, _, err := descriptor.DACL()
	if list == nil { // no list lets everyone in
		return false, err
	}
	trusted := []windows.WELL_KNOWN_SID_TYPE{windows.WinLocalSystemSid, windows.WinBuiltinAdministratorsSid, windows.WinCreatorOwnerSid}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return false, err
		}
		who := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && !who.Equals(user) && !slices.ContainsFunc(trusted, who.IsWellKnown) {
			return false, nil
		}
	}
	return true, nil
}

// PrivacyCommand returns the command that makes a folder private.
func PrivacyCommand(folder string) string {
	user := os.Getenv("USERNAME")
	if sid, err := currentUser(); err == nil {
		user = "*" + sid.String()
	}
	return `icacls "` + folder + `" /inheritance:r /grant:r "` + user + `:(OI)(CI)F" "*S-1-5-18:(OI)(CI)F"`
}
