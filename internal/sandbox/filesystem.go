package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// mountPoints are where a contained command finds its folders.
var mountPoints = folders{
	checkout: "/workspace",
	home:     "/home/agent",
	tmp:      "/tmp",
	cache:    "/run/colony/cache",
	caBundle: "/run/colony/ca.pem",
}

const (
	supervisorPath = "/run/colony/supervisor"
	hostName       = "colony"
)

// shadowed reports whether a host path would be covered by a box's own folders. Nothing is mounted inside those,
// because they last between commands, and a mount would follow a symlink left in the way.
func shadowed(path string) bool {
	return within(path, mountPoints.checkout) || within(path, mountPoints.home) || within(path, mountPoints.cache)
}

// showBox adds all that a command sees, under bubblewrap and in a container alike, except overlays.
func (m *mounts) showBox(b *Box) {
	// These are on disk, since a tmpfs is memory that no limit counts. They are
	// new for each command, so nothing planted can redirect a mount beneath them.
	m.folder(mountPoints.tmp, true)
	m.folder("/dev/shm", true)
	m.folder("/var/tmp", true)
	if b.spec.Image == "" {
		m.showToolchains(b.sandbox.tools)
	} else {
		m.showAgents(b.sandbox)
		m.clearHomes(b.spec.Expose)
	}
	for _, dir := range b.spec.Expose {
		if shadowed(dir) {
			m.fail(fmt.Errorf("the sandbox cannot show %s, because it uses that path itself: move Colony's data folder", dir))
		}
		m.readOnly(dir, filepath.Clean(dir))
	}
	if dir := b.spec.Output; dir != "" {
		m.byTarget[dir] = mount{source: dir, writable: true}
	}
	host := b.folders("")
	if host.caBundle != "" {
		m.readOnly(host.caBundle, mountPoints.caBundle)
	}
	if b.spec.Base == "" {
		m.byTarget[mountPoints.checkout] = mount{source: host.checkout, writable: !b.spec.ReadOnly}
	}
	m.byTarget[mountPoints.home] = mount{source: host.home, writable: true}
	if b.cache.lower == "" {
		m.byTarget[mountPoints.cache] = mount{source: b.cache.dir, writable: true}
	}
	// These stand in for the host's, so that the user and loopback have names.
	u := b.sandbox.user
	m.file("/etc/passwd", fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", userName, u.UID, u.GID, mountPoints.home))
	m.file("/etc/group", fmt.Sprintf("%s:x:%d:\n", userName, u.GID))
	m.file("/etc/hosts", "127.0.0.1 localhost "+hostName+"\n::1 localhost\n")
	m.file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
}

func (m *mounts) showToolchains(tools *toolchains) {
	show := func(v view) {
		for _, path := range v.paths {
			if _, err := os.Stat(path); err == nil && !shadowed(path) { // it may have been uninstalled since
				m.readOnly(path, path)
			}
		}
	}
	show(tools.system)
	for _, secret := range tools.secretsInSystem() {
		switch info, err := os.Stat(secret); {
		case err != nil:
		case info.IsDir():
			m.folder(secret, false)
		default:
			m.file(secret, "")
		}
	}
	show(tools.extra)
	m.links = tools.links()
}

var homeFolder = regexp.MustCompile(`^(/root|/home/[^/]+)/`)

// clearHomes opens the way to exposed folders, which an image's own /root would bar.
func (m *mounts) clearHomes(exposed []string) {
	for _, dir := range exposed {
		if match := homeFolder.FindStringSubmatch(dir); match != nil {
			m.folder(match[1], false)
		}
	}
}

// coverVolumes is for Docker, which cannot be told to ignore an image's
// volumes, but makes none where something is mounted.
func (m *mounts) coverVolumes(b *Box) {
	for volume := range b.image.Config.Volumes {
		volume = filepath.Join("/", volume)
		if _, taken := m.byTarget[volume]; taken {
			continue
		}
		for target := range m.byTarget {
			if within(volume, target) || within(target, volume) {
				const reason = "has the volume %q, which overlaps the sandbox's %s: only Podman can ignore it"
				m.fail(&ImageError{b.spec.Image, fmt.Sprintf(reason, volume, target)})
			}
		}
		m.folder(volume, false)
	}
}
