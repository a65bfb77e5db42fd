package githubsim

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os/exec"
	"regexp"
)

const receivePack = "git-receive-pack"

var gitPath = regexp.MustCompile(
	`^/([^/]+)/([^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack|` + lfsBatch + `)$`)

// serveGit speaks git's smart HTTP protocol, and Git LFS's.
func (s *Server) serveGit(req *http.Request, body []byte) *reply {
	parts := gitPath.FindStringSubmatch(req.URL.Path)
	if parts == nil {
		return textReply(http.StatusNotFound, "Not Found")
	}
	owner, name, endpoint := parts[1], parts[2], parts[3]
	level := read
	if endpoint == receivePack || req.URL.Query().Get("service") == receivePack {
		level = write
	}
	repo, t, refused := s.admitGit(req, owner, name, endpoint, level)
	if refused != nil {
		return refused
	}
	if endpoint == lfsBatch {
		return repo.serveLFS(body)
	}
	backend := func() *reply { return repo.httpBackend(req, endpoint, body) }
	if endpoint == receivePack {
		return repo.receive(t, body, backend)
	}
	return backend()
}

func (s *Server) admitGit(
	req *http.Request, owner, name, endpoint, level string,
) (repo *Repo, t *token, refused *reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	user, secret, _ := req.BasicAuth()
	t, err := s.liveToken(secret)
	if errors.Is(err, errSuspended) {
		return nil, nil, textReply(http.StatusForbidden, errSuspended.Message)
	}
	if err != nil || t.installation != nil && user != "x-access-token" {
		refused = textReply(http.StatusUnauthorized, "Invalid username or token.")
		refused.header.Set("WWW-Authenticate", `Basic realm="GitHub"`)
		return nil, nil, refused
	}
	if repo, err = s.visibleRepo(t, owner, name); err != nil {
		return nil, nil, textReply(http.StatusNotFound, "Repository not found.")
	}
	switch {
	case !repo.is(owner, name):
		there := url.URL{Path: "/" + endpoint, RawQuery: req.URL.RawQuery}
		return nil, nil, errorReply(moved(req, repo.CloneURL+there.String()))
	case !t.allows(repo, "contents", level):
		return nil, nil, textReply(http.StatusForbidden, "Write access to repository not granted.")
	case level == write && repo.archived:
		return nil, nil, textReply(http.StatusForbidden, "This repository was archived so it is read-only.")
	}
	return repo, t, nil
}

func (r *Repo) httpBackend(req *http.Request, endpoint string, body []byte) *reply {
	git, err := exec.LookPath("git")
	if err != nil {
		return errorReply(err)
	}
	// CGI cannot take the chunked body of a large push.
	req = req.Clone(req.Context())
	req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	req.URL.Path = "/" + endpoint

	backend := cgi.Handler{
		Path:   git,
		Args:   []string{"http-backend"},
		Dir:    r.GitDir,
		Env:    append(gitEnv(), "GIT_PROJECT_ROOT="+r.GitDir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+r.server.Bot()),
		Stderr: io.Discard,
	}
	rep := &reply{header: http.Header{}}
	backend.ServeHTTP(rep, req)
	return rep
}

// textReply is shown by git after "remote:".
func textReply(status int, message string) *reply {
	return newReply(status, "text/plain; charset=utf-8", []byte(message+"\n"))
}
