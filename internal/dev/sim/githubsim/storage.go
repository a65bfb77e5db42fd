package githubsim

import (
	"crypto/rand"
	"net/http"
)

const storagePrefix = "/storage/"

// A download is a file that anyone may have who holds its signed link.
type download struct {
	signature string
	serve     func() *reply
}

// publish returns the signed link of a file below storagePrefix.
func (s *Server) publish(name string, serve func() *reply) (link string) {
	d := download{signature: rand.Text(), serve: serve}
	s.downloads[storagePrefix+name] = d
	return s.URL + storagePrefix + name + "?jwt=" + d.signature
}

// serveDownload stands for a host that is not GitHub's API, and must never see a token.
func (s *Server) serveDownload(r *http.Request) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, exists := s.downloads[r.URL.Path]
	switch {
	case r.Header.Get("Authorization") != "":
		return textReply(http.StatusBadRequest, "Only one auth mechanism allowed")
	case !exists || r.URL.Query().Get("jwt") != d.signature:
		return textReply(http.StatusNotFound, "Not Found")
	}
	return d.serve()
}

func redirectReply(location string) *reply {
	return &reply{status: http.StatusFound, header: http.Header{"Location": {location}}}
}
