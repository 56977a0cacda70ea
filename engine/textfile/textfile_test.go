package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sqltoai/engine/fault"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"ä\r\n": "ä\r\n", "\xef\xbb\xbfä": "ä", "\xff\xfe\xe4\x00": "ä", "\xfe\xff\x00\xe4": "ä", "\xe4": "\xe4", "": "", "a": "a",
	} {
		if got, err := Decode(strings.NewReader(saved), "file", 5); got != want || err != nil {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
	if _, err := Decode(strings.NewReader("123456"), "file", 5); !fault.Is(err, fault.OverLimit) {
		t.Errorf("over the limit: %v", err)
	}
}

func TestWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if _, err := Read(path, 10); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	for _, text := range []string{"longer", "short"} {
		err := Write(path, []byte(text))
		if got, _ := Read(path, 10); got != text || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
	for path, want := range map[string]fs.FileMode{path: FileMode, filepath.Dir(path): FolderMode} {
		if info, _ := os.Stat(path); info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s is %v", path, info.Mode())
		}
	}
}

func TestAStreamThatFailsLeavesTheFileAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, []byte("whole")); err != nil {
		t.Fatal(err)
	}
	err := Stream(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return fault.New(fault.Timeout, "Cancelled.")
	})
	left, _ := os.ReadDir(filepath.Dir(path))
	if got, _ := Read(path, 10); got != "whole" || len(left) != 1 || !fault.Is(err, fault.Timeout) {
		t.Errorf("got %q and %v in %v", got, err, left)
	}
}
