package testenv

import (
	"archive/tar"
	"bytes"
	_ "embed"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed image.toml
var imageFile []byte

var image = sync.OnceValue(func() (lists struct{ Programs, Libraries, Settings []string }) {
	if err := toml.Unmarshal(imageFile, &lists); err != nil {
		panic(err)
	}
	return lists
})

var libraryPath = regexp.MustCompile(`(?m)(/\S+) \(0x`)

// imageFiles maps the image's paths to this machine's.
func imageFiles() (map[string]string, error) {
	files := map[string]string{}
	for _, name := range image().Programs {
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, err
		}
		files["/usr/bin/"+name] = path
	}
	listing, _ := exec.Command("ldd", slices.Collect(maps.Values(files))...).Output() // it fails for a script
	for _, match := range libraryPath.FindAllStringSubmatch(string(listing), -1) {
		files[match[1]] = match[1]
		if filepath.Base(match[1]) != "libc.so.6" {
			continue
		}
		for _, name := range image().Libraries {
			path := filepath.Join(filepath.Dir(match[1]), name)
			if _, err := os.Stat(path); err == nil {
				files[path] = path
			}
		}
	}
	return files, nil
}

func (e Engine) importImage() error {
	files, err := imageFiles()
	if err != nil {
		return err
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	err = errors.Join(
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "bin", Linkname: "usr/bin"}),
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "root/", Mode: 0o700}),
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "data/", Mode: 0o777}),
	)
	for inside, path := range files {
		content, readErr := os.ReadFile(path)
		headerErr := archive.WriteHeader(&tar.Header{Name: inside[1:], Mode: 0o755, Size: int64(len(content))})
		_, writeErr := archive.Write(content)
		err = errors.Join(err, readErr, headerErr, writeErr)
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	args := []string{"import", "--quiet"}
	for _, setting := range image().Settings {
		args = append(args, "--change", setting)
	}
	cmd := e.Podman(append(args, "-", e.Image)...)
	cmd.Stdin = &layer
	return run(cmd)
}
