package supervisor

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func TestFilter(t *testing.T) {
	const native, foreign = unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_I386
	vm, err := bpf.NewVM(filter(native))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		arch, call, firstArg uint32
		want                 unix.Errno
	}{
		"an ordinary call":   {native, unix.SYS_READ, unix.CLONE_NEWUSER, 0},
		"a thread":           {native, unix.SYS_CLONE, unix.CLONE_THREAD, 0},
		"an internet socket": {native, unix.SYS_SOCKET, unix.AF_INET, 0},
		"clone's namespace":  {native, unix.SYS_CLONE, unix.CLONE_NEWUSER | unix.CLONE_NEWNS, unix.EPERM},
		"unshare's":          {native, unix.SYS_UNSHARE, unix.CLONE_NEWUSER, unix.EPERM},
		"a hypervisor":       {native, unix.SYS_SOCKET, unix.AF_VSOCK, unix.EPERM},
		"clone3":             {native, unix.SYS_CLONE3, 0, unix.ENOSYS},
		"a keyring":          {native, unix.SYS_KEYCTL, 0, unix.ENOSYS},
		"an x32 call":        {native, 1<<30 | unix.SYS_UNSHARE, 0, unix.ENOSYS},
		"a 32-bit program":   {foreign, unix.SYS_READ, 0, unix.ENOSYS},
	} {
		// The interpreter, made for packets, is big-endian.
		data, err := binary.Append(nil, binary.BigEndian, []uint32{c.call, c.arch, 0, 0, c.firstArg})
		if err != nil {
			t.Fatal(err)
		}
		want := unix.SECCOMP_RET_ERRNO | int(c.want)
		if c.want == 0 {
			want = unix.SECCOMP_RET_ALLOW
		}
		if got, err := vm.Run(data); got != want {
			t.Errorf("%s: got %#x, %v; want %#x", name, got, err, want)
		}
	}
}
