package githubsim

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
)

const attachmentPrefix, filePrefix = "/user-attachments/assets/", "/user-attachments/files/"

type attachment struct {
	url        string // what its author writes
	signedLink string
}

// Attach uploads an image, and returns the address to write in an issue or a
// comment. In a private repository that address answers 404, and only the
// rendered body has a link that works.
func (r *Repo) Attach(content []byte) (url string) {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	guid, content := newGUID(), slices.Clone(content)
	name := fmt.Sprintf("user/%d/%d-%s.png", UserID(r.Owner), s.nextID(), guid)
	link := s.publish(name, func() *reply { return newReply(http.StatusOK, http.DetectContentType(content), content) })
	url = s.URL + attachmentPrefix + guid
	r.attachments = append(r.attachments, attachment{url: url, signedLink: link})
	return url
}

// AttachFile uploads a file that is no image. In a private repository nothing but a browser can fetch it.
func (r *Repo) AttachFile(name string, content []byte) (url string) {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	id, content := s.nextID(), slices.Clone(content)
	link := s.publish(fmt.Sprintf("user/%d/%d", UserID(r.Owner), id),
		func() *reply { return newReply(http.StatusOK, "application/octet-stream", content) })
	url = fmt.Sprintf("%s%s%d/%s", s.URL, filePrefix, id, name)
	r.attachments = append(r.attachments, attachment{url: url, signedLink: link})
	return url
}

func (s *Server) serveAttachment(req *http.Request) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.repos {
		for _, a := range r.attachments {
			if !r.private && !r.deleted && a.url == s.URL+req.URL.Path {
				return redirectReply(a.signedLink)
			}
		}
	}
	return textReply(http.StatusNotFound, "Not Found")
}

// rendered returns a body's body_html, if the call asks for it. Of Markdown it
// knows only that attachments become images.
func (c *call) rendered(body string) string {
	accept := c.request.Header.Get("Accept")
	if !strings.Contains(accept, ".full+json") && !strings.Contains(accept, ".html+json") {
		return ""
	}
	page := "<p>" + html.EscapeString(body) + "</p>"
	for _, a := range c.repo.attachments {
		if strings.Contains(a.url, attachmentPrefix) {
			page = strings.ReplaceAll(page, a.url, `<img src="`+a.signedLink+`" alt="Image">`)
		}
	}
	return page
}
