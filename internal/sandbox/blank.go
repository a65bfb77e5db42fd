package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// blank returns the image under the host's toolchains. It holds only their
// symlinks, which an engine cannot make as it does mounts.
func (i *images) blank(ctx context.Context, tools *toolchains) (image, error) {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	headers := []*tar.Header{{Typeflag: tar.TypeDir, Name: "etc/", Mode: 0o755}}
	links := tools.links()
	for _, link := range slices.Sorted(maps.Keys(links)) {
		if !within(link, mountPoints.tmp) {
			headers = append(headers, &tar.Header{Typeflag: tar.TypeSymlink, Name: link[1:], Linkname: links[link], Mode: 0o777})
		}
	}
	for _, header := range headers {
		if err := archive.WriteHeader(header); err != nil {
			return image{}, err
		}
	}
	if err := archive.Close(); err != nil {
		return image{}, err
	}
	name := fmt.Sprintf("localhost/colony-blank:%.8x", sha256.Sum256(layer.Bytes()))
	return i.find(ctx, name, func() error {
		_, err := i.engine.run(ctx, &layer, "import", "-", name)
		return err
	})
}

func (t *toolchains) links() map[string]string {
	links := maps.Clone(t.system.links)
	maps.Copy(links, t.extra.links)
	maps.DeleteFunc(links, func(link, _ string) bool { return shadowed(link) })
	return links
}
