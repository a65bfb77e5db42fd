//go:build !linux

package workspace

import "syscall"

func diesWithColony() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
