package githubsim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestLFSDownloads(t *testing.T) {
	w := newWorld(t)
	oid := strings.TrimPrefix(strings.Fields(w.repo.StoreLFS([]byte("large")))[3], "sha256:")
	address, token := w.repo.CloneURL+"/info/lfs/objects/batch", w.token(nil)
	body := fmt.Sprintf(`{"operation":"download","objects":[{"oid":%q,"size":5},{"oid":"0","size":1}]}`, oid)
	equal(t, w.request(http.MethodPost, address, body).status, http.StatusUnauthorized)

	resp, err := http.Post(w.remote(token)+"/info/lfs/objects/batch", "application/vnd.git-lfs+json",
		strings.NewReader(body))
	check(t, err)
	defer resp.Body.Close()
	var batch struct {
		Objects []struct {
			Actions struct{ Download struct{ Href string } }
			Error   struct{ Code int }
		}
	}
	check(t, json.NewDecoder(resp.Body).Decode(&batch))
	link := batch.Objects[0].Actions.Download.Href
	equal(t, w.request(http.MethodGet, link, "").text, "large")
	equal(t, w.request(http.MethodGet, link, "", "Authorization", "Bearer "+token).status, http.StatusBadRequest)
	equal(t, batch.Objects[1].Error.Code, http.StatusNotFound)
}

func TestGitlinksAndBareBranches(t *testing.T) {
	w := newWorld(t)
	sha := strings.Repeat("1", 40)
	w.commit("main", githubsim.Files{"vendor/lib": githubsim.Gitlink(sha)})
	check(t, w.repo.CreateBranch("release"))
	equal(t, w.git("ls-tree", "release", "vendor/lib"), "160000 commit "+sha+"\tvendor/lib")
	equal(t, w.git("rev-parse", "release"), w.git("rev-parse", "main"))
}
