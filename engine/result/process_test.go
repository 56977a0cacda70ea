package result

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sqltoai/engine/fault"
)

const (
	roleVariable   = "RESULT_TEST_ROLE"
	folderVariable = "RESULT_TEST_FOLDER"
	sharedQuota    = 3 << 20
)

// TestMain lets the test binary play the other processes.
func TestMain(m *testing.M) {
	store := storeIn(os.Getenv(folderVariable))
	var err error
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "stall":
		err = stallInMidWrite(store)
	case "churn":
		store.QuotaBytes = sharedQuota
		err = churn(store)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func child(t *testing.T, role string, store Store) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role, folderVariable+"="+store.Folder), os.Stderr
	return cmd
}

func stallInMidWrite(store Store) error {
	draft, err := store.Create()
	if err == nil {
		err = send(kilobytes(500), draft)
	}
	if err == nil {
		fmt.Println(draft.record.ID)
		_, err = io.ReadAll(os.Stdin)
	}
	return err
}

// churn stores results, and reads whatever any process has stored. Each is whole or gone.
func churn(store Store) error {
	for range 15 {
		if stored, err := put(store, kilobytes(200)); err == nil {
			stored.Close()
		} else if !fault.Is(err, fault.NotFound) {
			return err
		}
		for _, path := range files(store) {
			stored, err := store.Open(filepath.Base(path)[:idLength])
			if err == nil {
				err = stored.Export(context.Background(), io.Discard, JSON)
				stored.Close()
			}
			if err != nil && !fault.Is(err, fault.NotFound) {
				return err
			}
		}
	}
	return nil
}

func TestAKillLeavesNoResult(t *testing.T) {
	store := newStore(t)
	cmd := child(t, "stall", store)
	_, _ = cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	id := strings.TrimSpace(line)
	store.Sweep()
	_ = cmd.Process.Kill()
	_ = cmd.Wait()

	left := files(store)
	if len(left) != 1 {
		t.Fatalf("a sweep must spare a live draft; left %v", left)
	}
	_, byID := store.Open(id)
	_, byPath := store.OpenFile(left[0])
	if !fault.Is(byID, fault.NotFound) || !fault.Is(byPath, fault.BadArgument) {
		t.Errorf("got %v and %v", byID, byPath)
	}
	_ = os.Rename(left[0], filepath.Join(store.Folder, id+".1"+draftSuffix)) // its time has passed
	if store.Sweep(); len(files(store)) > 0 {
		t.Errorf("left %v", files(store))
	}
}

func TestProcessesShareAFolder(t *testing.T) {
	store := newStore(t)
	children := []*exec.Cmd{child(t, "churn", store), child(t, "churn", store), child(t, "churn", store), child(t, "churn", store)}
	for _, cmd := range children {
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, cmd := range children {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	store.QuotaBytes = sharedQuota
	store.Sweep() // Windows cannot remove what another process has open
	var total int64
	for _, path := range files(store) {
		info, _ := os.Stat(path)
		total += info.Size()
	}
	if total > sharedQuota || total < sharedQuota-250_000 {
		t.Errorf("%d bytes are left of a quota of %d", total, sharedQuota)
	}
}
