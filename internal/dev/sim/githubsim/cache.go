package githubsim

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// conditional adds GitHub's caching headers to the reply to a GET, and makes it
// a 304 if the client has it. As on GitHub, another token gets another ETag.
func conditional(r *http.Request, rep *reply) *reply {
	if r.Method != http.MethodGet || rep.status != http.StatusOK {
		return rep
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(append([]byte(secretOf(r)), rep.body...)))
	rep.header.Set("ETag", "W/"+tag)
	rep.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
	rep.header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	rep.header.Set("Vary", "Accept, Authorization, Cookie, X-GitHub-OTP")
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		rep.status, rep.body = http.StatusNotModified, nil
	}
	return rep
}
