package supervisor

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A diskMeter holds a command to its limit, and keeps it from the last of the disk, which the database needs.
// Walking its folders is slow, so that is done seldom, unless the disk has lost enough room to put it over.
type diskMeter struct {
	limit   int64
	folders []string
	space   func() (free, total int64)
	began   unix.Timespec

	freeAtStart, free int64
	atMost            int64 // what the last walk found, and all the room lost since
	nextWalk          time.Time
}

func newDiskMeter(j Job) *diskMeter {
	m := &diskMeter{limit: j.Limits.Disk, folders: j.Writable}
	m.start(func() (free, total int64) {
		var disk unix.Statfs_t
		_ = unix.Statfs(j.Writable[0], &disk) // without an answer, the walks still come
		return int64(disk.Bavail) * disk.Frsize, int64(disk.Blocks) * disk.Frsize
	})
	return m
}

func (m *diskMeter) start(space func() (free, total int64)) {
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &m.began) // the clock that dates files
	m.space, m.nextWalk = space, time.Now().Add(walkEvery)
	m.freeAtStart, _ = space()
	m.free = m.freeAtStart
}

const walkEvery = 5 * time.Second

// sample returns how the command must end, or nil.
func (m *diskMeter) sample() *Result {
	free, total := m.space()
	m.atMost, m.free = m.atMost+max(m.free-free, 0), free
	if m.atMost > m.limit || time.Now().After(m.nextWalk) {
		began := time.Now()
		m.atMost = m.written()
		m.nextWalk = time.Now().Add(max(walkEvery, 100*time.Since(began)))
	}
	// Commands that write next to nothing still run, so that there is a way to tidy up.
	switch reserve := min(1<<30, total/10); {
	case m.atMost > m.limit:
		return &Result{Limit: &LimitError{Disk, m.limit}}
	case free < reserve && m.freeAtStart-free > reserve/16:
		return &Result{DiskFull: true}
	}
	return nil
}

// written adds up the files that have changed since the command began, with those that are removed but still open.
func (m *diskMeter) written() (bytes int64) {
	type inode struct{ device, number uint64 }
	seen := map[inode]bool{}
	count := func(info fs.FileInfo) {
		file := info.Sys().(*syscall.Stat_t)
		if id := (inode{file.Dev, file.Ino}); file.Ctim.Nano() >= m.began.Nano() && !seen[id] {
			seen[id], bytes = true, bytes+file.Blocks*512
		}
	}
	for _, folder := range m.folders {
		visit(folder+"/.", count)
	}
	tree, _ := descendants()
	for _, p := range tree {
		open := "/proc/" + strconv.Itoa(p.pid) + "/fd/"
		entries, _ := os.ReadDir(open)
		for _, entry := range entries {
			info, err := os.Stat(open + entry.Name())
			if err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink == 0 {
				count(info)
			}
		}
	}
	return bytes
}

// visit goes through all under a folder. It leaves no trace in access times, by which Colony learns what setup read.
func visit(folder string, count func(fs.FileInfo)) {
	const flags = os.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW
	dir, err := os.OpenFile(folder, flags|unix.O_NOATIME, 0)
	if err != nil { // only its owner may
		if dir, err = os.OpenFile(folder, flags, 0); err != nil {
			return // files come and go
		}
	}
	entries, _ := dir.Readdir(0)
	dir.Close()
	for _, info := range entries {
		if count(info); info.IsDir() {
			visit(folder+"/"+info.Name(), count)
		}
	}
}
