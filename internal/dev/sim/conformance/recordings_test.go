package conformance_test

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
)

var (
	recordedRepo   = regexp.MustCompile(`^/repos/` + conformance.RecordedOwner + `/([^/?]+)`)
	recordedCommit = regexp.MustCompile(`0{39}\d`)
)

// Each recorded request that the simulator has a route for must get GitHub's status, and no field of another type.
func TestTheSimulatorAnswersAsGitHubDid(t *testing.T) {
	w := newWorld(t, nil)
	compared := map[string]bool{}
	for scenario, recordings := range conformance.Recordings(t) {
		repo, head := w.stage(t, scenario)
		client := &http.Client{Transport: ghinstallation.NewFromAppsTransport(w.key, repo.InstallationID)}
		for _, r := range recordings {
			if !recordedRepo.MatchString(r.Path) {
				continue
			}
			path := recordedCommit.ReplaceAllString(recordedRepo.ReplaceAllString(r.Path, "/repos/"+repo.FullName()), head)
			body := bytes.TrimPrefix(recordedCommit.ReplaceAll(r.Body, []byte(head)), []byte(`""`))
			status, reply := exchange(t, client, r.Method, w.APIURL+path, body)

			request := w.Requests()[len(w.Requests())-1]
			// Colony asks for no raw file, which is recorded as a string. Renaming is not a route, so nothing has moved.
			if request.Unknown() || strings.HasSuffix(path, "/README.md") || r.Status == http.StatusMovedPermanently {
				continue
			}
			compared[request.Operation] = true
			if conflicts := conformance.ShapeOf(r.Response).Conflicts(reply); status != r.Status || conflicts != nil {
				t.Errorf("%s %s: got %d, want %d; %q", r.Method, r.Path, status, r.Status, conflicts)
			}
		}
	}
	if len(compared) < 11 {
		t.Errorf("only these were compared: %v", compared)
	}
}

// stage makes a repository that has something in each list that is recorded.
func (w world) stage(t *testing.T, name string) (repo *githubsim.Repo, head string) {
	t.Helper()
	repo, err := w.CreateRepo(githubsim.RepoOptions{Name: name, Files: githubsim.Files{"README.md": "Hello\n"}})
	check(t, err)
	head, err = repo.Resolve("main")
	check(t, err)
	check(t, repo.ReportStatus(head, "test", "failure", "It broke"))
	// A recording renames a label to this, and then deletes it.
	repo.OpenIssue("reporter", "Add b", "Please").Label("maintainer", "test-label-updated")
	return repo, head
}

func exchange(t *testing.T, client *http.Client, method, address string, body []byte) (status int, reply []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	check(t, err)
	response, err := client.Do(request)
	check(t, err)
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, reply
}
