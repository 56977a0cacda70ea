package stress

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// killAt traces a command, and kills it as it is about to make its nth change to a file. It returns how many it came to.
func (s site) killAt(command *exec.Cmd, nth int) (changes int) {
	runtime.LockOSThread() // a tracer is one thread
	defer runtime.UnlockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := command.Start(); errors.Is(err, os.ErrPermission) {
		s.Skip("this system does not let a process trace its child")
	} else if err != nil {
		s.Fatal(err)
	}
	pid := command.Process.Pid
	defer func() { _ = command.Process.Release() }()
	for first := true; ; first = false {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil, thread == pid && status.Exited() && status.ExitStatus() != 0:
			s.Fatalf("%.200q: %v, status %d", command.Args, err, status.ExitStatus())
		case thread == pid && !status.Stopped():
			return changes
		case first:
			s.check(unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL))
		}
		signal := status.StopSignal()
		if signal == unix.SIGTRAP|0x80 && changesAFile(thread) {
			if changes++; changes == nth {
				s.check(unix.Kill(pid, unix.SIGKILL))
			}
		}
		if signal&^0x80 == unix.SIGTRAP || signal == unix.SIGSTOP {
			signal = 0 // the tracing's own
		}
		_ = unix.PtraceSyscall(thread, int(signal)) // it may have ended
	}
}

// changesAFile reports whether a stopped thread is entering a system call that does.
func changesAFile(thread int) bool {
	var call struct {
		operation  uint8
		_          [23]byte
		number, fd uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if call.operation != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	}
	switch call.number {
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_FDATASYNC:
		return true
	case unix.SYS_WRITE, unix.SYS_PWRITE64:
		path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.fd))
		return strings.HasPrefix(path, "/")
	}
	return false
}
