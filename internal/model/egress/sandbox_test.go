package egress

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/sandboxtest"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/sandbox"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text), Mode: 0o644} }

func registry(t *testing.T) fstest.MapFS {
	var module, tarball bytes.Buffer
	zipped := zip.NewWriter(&module)
	entry, err := zipped.Create("example.com/dep@v1.0.0/dep.txt")
	check(t, err)
	fmt.Fprint(entry, "downloaded")
	gzipped := gzip.NewWriter(&tarball)
	tarred := tar.NewWriter(gzipped)
	check(t, errors.Join(zipped.Close(), tarred.AddFS(fstest.MapFS{
		"package/package.json": file(`{"name": "dep", "version": "1.0.0"}`),
		"package/dep.txt":      file("downloaded"),
	}), tarred.Close(), gzipped.Close()))
	return fstest.MapFS{
		"example.com/dep/@v/v1.0.0.info": file(`{"Version": "v1.0.0"}`),
		"example.com/dep/@v/v1.0.0.mod":  file("module example.com/dep\n"),
		"example.com/dep/@v/v1.0.0.zip":  file(module.String()),
		"dep-1.0.0.tgz":                  file(tarball.String()),
	}
}

func TestPackageManagersWorkThroughTheProxy(t *testing.T) {
	n := newInternet(t, http.FileServerFS(registry(t)).ServeHTTP)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.secure.Certificate().Raw})
	cfg := sandbox.Config{Path: os.Getenv("PATH"), ExtraCA: ca}
	project := fstest.MapFS{
		"go.mod":       file("module project\ngo 1.22\nrequire example.com/dep v1.0.0\n"),
		"package.json": file(`{"dependencies": {"dep": "1.0.0"}}`),
		"package-lock.json": file(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {"dep": "1.0.0"}},
			"node_modules/dep": {"version": "1.0.0", "resolved": "https://npm.example.com/dep-1.0.0.tgz"}}}`),
	}
	for program, script := range map[string]string{
		"go": `GOPROXY=https://go.example.com GOSUMDB=off go mod download; cat "$GOMODCACHE"/example.com/dep@*/dep.txt`,
		"npm": `npm ci --registry=https://npm.example.com --no-audit --no-update-notifier --fetch-retries=0
			cat node_modules/dep/dep.txt`,
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			host := []string{program + ".example.com"}
			install := func(allowed access, want bool) *rig {
				r := newRig(t, n.config(), allowed)
				if output := sandboxtest.Run(t, cfg, r.Proxy, project, script); strings.HasSuffix(output, "downloaded") != want {
					t.Errorf("with %+v:\n%s", allowed, output)
				}
				return r
			}
			setup := install(access{AnyPublicHost: true}, true)
			equal(t, "used", setup.Used(), host)
			install(access{Hosts: setup.Used()}, true)
			equal(t, "refused", install(access{}, false).Refused(), host)
		})
	}
}
