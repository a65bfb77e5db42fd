package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"colony.example/colony/internal/sandbox/supervisor"
)

// unprivilegedID is the user and group of root's commands. Distributions and
// systemd leave it unassigned, whereas daemons share "nobody".
const unprivilegedID = 65533

type user supervisor.User

func sandboxUser() user {
	if os.Geteuid() == 0 {
		return user{UID: unprivilegedID, GID: unprivilegedID, Switch: true}
	}
	return user{UID: os.Getuid(), GID: os.Getgid()}
}

// own gives the user a folder and all that is in it.
func (u user) own(dir string) error {
	if !u.Switch {
		return nil
	}
	err := walk(dir, func(parent *os.Root, _ string, info fs.FileInfo) error {
		// A file's other name may be outside the folder.
		linked := !info.IsDir() && info.Sys().(*syscall.Stat_t).Nlink > 1
		if linked || u.owns(info) {
			return nil
		}
		return parent.Lchown(info.Name(), u.UID, u.GID)
	})
	if err == nil {
		err = os.Chown(dir, u.UID, u.GID)
	}
	if err != nil {
		return fmt.Errorf("handing %s to the sandbox's user: %w", dir, err)
	}
	return nil
}

// ownOnce is own for a large folder that only sandboxed code writes.
func (u user) ownOnce(dir string) error {
	if info, err := os.Stat(dir); err != nil || u.owns(info) {
		return err
	}
	return u.own(dir)
}

func (u user) owns(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == u.UID
}
