package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/segmentio/encoding/json"

	"colony.example/colony/internal/dev/testenv"
)

// A Site is a GitHub that has an OpenAPI description, by the name of that.
type Site string

// GitHubCom is the public one.
const GitHubCom Site = "api.github.com"

const descriptions = "@octokit/openapi/generated/"

// EnterpriseServers lists the versions that GitHub describes.
func EnterpriseServers(t testing.TB) (sites []Site) {
	t.Helper()
	for _, path := range installed(t, descriptions, "ghes-*[0-9].json") {
		sites = append(sites, Site(strings.TrimSuffix(filepath.Base(path), ".json")))
	}
	return sites
}

func (site Site) description(t testing.TB) string {
	t.Helper()
	return testenv.NodeModule(t, descriptions+string(site)+".json")
}

// installed lists the files of an npm package that match a pattern, as some must.
func installed(t testing.TB, folder, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.NodeModule(t, folder), pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing in %s matches %s: %v", folder, pattern, err)
	}
	return paths
}

func readJSON[T any](t testing.TB, path string) (value T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		t.Fatalf("reading %s: %v", path, err)
	}
	return value
}
