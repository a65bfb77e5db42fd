package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// showToolchains gives a container the view of the host that bubblewrap has.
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

func (m *mounts) showFolders(b *Box) {
	m.note(b.spec.checkExposed())
	for _, dir := range b.spec.Expose {
		m.readOnly(dir, filepath.Clean(dir))
	}
	host := b.folders("")
	if host.caBundle != "" {
		m.readOnly(host.caBundle, mountPoints.caBundle)
	}
	m.byTarget[mountPoints.checkout] = mount{source: host.checkout, writable: !b.spec.ReadOnly}
	m.writable(host.home, mountPoints.home)
	if b.cache.lower == "" {
		m.writable(b.cache.dir, mountPoints.cache)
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
				m.note(&ImageError{b.spec.Image, fmt.Sprintf("has the volume %q, which overlaps the sandbox's %s: only Podman can ignore it", volume, target)})
			}
		}
		m.folder(volume, false)
	}
}
