package local

import (
	"os/exec"
	"runtime"
	"syscall"
)

// StayAwake keeps the machine from sleeping, where it knows how, until release or until this process ends.
func StayAwake() (release func()) {
	// cat lives as long as its input does.
	cmd := exec.Command("systemd-inhibit", "--what=idle:sleep", "--who=Colony", "--why=Working through specs", "cat")
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("caffeinate", "-i", "-s", "cat")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot ask for a password over the live view
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		input.Close()
		_ = cmd.Wait() // a server has no session to inhibit, and does not sleep either
	}
}
