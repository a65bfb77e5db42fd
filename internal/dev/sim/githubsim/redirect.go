package githubsim

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

func nameKey(owner, name string) string { return strings.ToLower(owner + "/" + name) }

// repoNamed returns the repository that has a name, or else the last that had it.
func (s *Server) repoNamed(owner, name string) (*Repo, error) {
	r, err := find(s.repos, func(r *Repo) bool { return r.is(owner, name) })
	if former := s.formerNames[nameKey(owner, name)]; err != nil && former != nil && !former.deleted {
		return former, nil
	}
	return r, err
}

var (
	pathByName = regexp.MustCompile(`^` + apiPrefix + `/repos/[^/]+/[^/?]+`)
	pathByID   = regexp.MustCompile(`^/repositories/(\d+)`)
)

// checkName redirects a call that uses a former name to the repository's ID.
// GraphQL follows such a name by itself.
func (c *call) checkName(r *Repo) error {
	if r.is(c.params["owner"], c.params["repo"]) || c.request.URL.Path == graphQLPath {
		return nil
	}
	byID := fmt.Sprintf("%s/repositories/%d", c.server.APIURL, r.ID)
	return moved(c.request, pathByName.ReplaceAllLiteralString(c.request.URL.RequestURI(), byID))
}

func moved(req *http.Request, location string) *refusal {
	r := refuse(http.StatusTemporaryRedirect, "Moved Permanently")
	if req.Method == http.MethodGet {
		r.Status = http.StatusMovedPermanently
	}
	r.header = http.Header{"Location": {location}}
	return r
}

// routedPath returns the escaped path below APIURL, with a repository's ID
// turned back into its name.
func (s *Server) routedPath(u *url.URL) string {
	path := strings.TrimPrefix(u.EscapedPath(), apiPrefix)
	id := pathByID.FindStringSubmatch(path)
	if id == nil {
		return path
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := find(s.repos, func(r *Repo) bool { return !r.deleted && strconv.FormatInt(r.ID, 10) == id[1] })
	if err != nil {
		return path
	}
	return "/repos/" + r.FullName() + path[len(id[0]):]
}
