package githubsim

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	lfsBatch    = "info/lfs/objects/batch"
	lfsType     = "application/vnd.git-lfs+json"
	lfsLinkLife = time.Minute
)

// StoreLFS stores a Git LFS object, and returns the pointer to commit in its place.
func (r *Repo) StoreLFS(content []byte) (pointer string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	oid := fmt.Sprintf("%x", sha256.Sum256(content))
	r.lfsObjects[oid] = slices.Clone(content)
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))
}

// serveLFS answers Git LFS's batch API, for downloads only.
func (r *Repo) serveLFS(body []byte) *reply {
	var in struct {
		Operation string          `json:"operation"`
		Objects   []lfsObjectJSON `json:"objects"`
	}
	if json.Unmarshal(body, &in) != nil || in.Operation != "download" {
		return newReply(http.StatusUnprocessableEntity, lfsType,
			mustMarshal(lfsErrorJSON{Message: "The simulator only serves downloads"}))
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return newReply(http.StatusOK, lfsType,
		mustMarshal(lfsBatchJSON{Transfer: "basic", Objects: each(in.Objects, r.offerLFS)}))
}

func (r *Repo) offerLFS(wanted lfsObjectJSON) lfsObjectJSON {
	offer := lfsObjectJSON{OID: wanted.OID, Size: wanted.Size}
	content, stored := r.lfsObjects[wanted.OID]
	if !stored {
		offer.Error = lfsErrorJSON{Code: http.StatusNotFound, Message: "Object does not exist on the server"}
		return offer
	}
	expires := time.Now().Add(lfsLinkLife)
	link := r.server.publish(fmt.Sprintf("lfs/%d/%s", r.server.nextID(), wanted.OID), func() *reply {
		if time.Now().After(expires) {
			return textReply(http.StatusForbidden, "Request has expired")
		}
		return newReply(http.StatusOK, "application/octet-stream", content)
	})
	offer.Authenticated = true // so that the client adds no credentials
	offer.Actions.Download = lfsActionJSON{Href: link, ExpiresIn: int(lfsLinkLife.Seconds())}
	return offer
}
