package supervisor

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// auditArch holds the architectures whose calling convention the filter knows.
var auditArch = map[string]uint32{
	"amd64":   unix.AUDIT_ARCH_X86_64,
	"arm64":   unix.AUDIT_ARCH_AARCH64,
	"riscv64": unix.AUDIT_ARCH_RISCV64,
}

// missingCalls fail as on a kernel without them, so that programs fall back.
var missingCalls = []uint32{
	// Keyrings are inherited from the operator's session.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	// These carry their arguments where a filter cannot read them.
	unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP,
	// Builds do without these, and kernel exploits rarely do.
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG,
}

// filterSystemCalls closes what namespaces leave open. Unlike bubblewrap's
// --disable-userns, it works with every version, and for root.
func filterSystemCalls() error {
	arch, ok := auditArch[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	program, err := bpf.Assemble(filter(arch))
	if err != nil {
		return err
	}
	compiled := unix.SockFprog{Len: uint16(len(program)), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&compiled)))
	if errno != 0 || thread != 0 {
		return fmt.Errorf("filtering system calls: %w", errno)
	}
	return nil
}

func filter(arch uint32) []bpf.Instruction {
	const x32 = 1 << 30 // marks a second set of call numbers on amd64
	var (
		// The fields of struct seccomp_data.
		loadCall     = bpf.LoadAbsolute{Off: 0, Size: 4}
		loadArch     = bpf.LoadAbsolute{Off: 4, Size: 4}
		loadFirstArg = bpf.LoadAbsolute{Off: 16, Size: 4}

		allow   = bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
		missing = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
		forbid  = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	)
	when := func(test bpf.JumpTest, value uint32) bpf.Instruction {
		return bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}
	}
	program := []bpf.Instruction{
		loadArch, when(bpf.JumpNotEqual, arch), missing,
		loadCall, when(bpf.JumpBitsSet, x32), missing,
	}
	for _, call := range missingCalls {
		program = append(program, when(bpf.JumpEqual, call), missing)
	}
	forbidWhen := func(call uint32, firstArg bpf.Instruction) {
		program = append(program,
			bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipFalse: 4},
			loadFirstArg, firstArg, forbid, allow)
	}
	forbidWhen(unix.SYS_CLONE, when(bpf.JumpBitsSet, unix.CLONE_NEWUSER))
	forbidWhen(unix.SYS_UNSHARE, when(bpf.JumpBitsSet, unix.CLONE_NEWUSER))
	// A virtual machine's sockets to its host ignore network namespaces.
	forbidWhen(unix.SYS_SOCKET, when(bpf.JumpEqual, unix.AF_VSOCK))
	return append(program, allow)
}
