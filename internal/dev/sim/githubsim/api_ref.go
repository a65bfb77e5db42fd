package githubsim

import (
	"net/http"
	"strings"
)

var refRoutes = []route{
	{"GET /repos/{owner}/{repo}/git/ref/{ref}", "git/get-ref", needs(read, "contents"), getRef},
	{"POST /repos/{owner}/{repo}/git/refs", "git/create-ref", needs(write, "contents"), createRef},
	{"PATCH /repos/{owner}/{repo}/git/refs/{ref}", "git/update-ref", needs(write, "contents"), updateRef},
	{"DELETE /repos/{owner}/{repo}/git/refs/{ref}", "git/delete-ref", needs(write, "contents"), deleteRef},
}

var errNoRef = badInput("Reference does not exist")

// ref returns the ref in the call's path, and its target if it exists.
func (c *call) ref() (name, sha string) {
	name = "refs/" + c.params["ref"]
	return name, c.repo.target(name)
}

func getRef(c *call) (*reply, error) {
	ref, sha := c.ref()
	if sha == "" {
		return nil, errNotFound
	}
	return jsonReply(http.StatusOK, c.repo.refJSON(ref, sha)), nil
}

func createRef(c *call) (*reply, error) {
	var in struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	switch {
	case !strings.HasPrefix(in.Ref, "refs/") || strings.Count(in.Ref, "/") < 2:
		return nil, badInput("Reference name must start with 'refs/' and contain at least three slash-separated components.")
	case c.repo.target(in.Ref) != "":
		return nil, badInput("Reference already exists")
	case !c.repo.holds("commit", in.SHA):
		return nil, badInput("Object does not exist")
	}
	if err := c.moveRef(refUpdate{ref: in.Ref, before: noCommit, after: in.SHA}); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, c.repo.refJSON(in.Ref, in.SHA)), nil
}

func updateRef(c *call) (*reply, error) {
	var in struct {
		SHA   string `json:"sha"`
		Force bool   `json:"force"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	ref, before := c.ref()
	switch {
	case before == "":
		return nil, errNoRef
	case !c.repo.holds("commit", in.SHA):
		return nil, badInput("Object does not exist")
	case !in.Force && !c.repo.isAncestor(before, in.SHA):
		return nil, badInput("Update is not a fast forward")
	}
	if err := c.moveRef(refUpdate{ref: ref, before: before, after: in.SHA}); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, c.repo.refJSON(ref, in.SHA)), nil
}

func deleteRef(c *call) (*reply, error) {
	ref, before := c.ref()
	switch {
	case before == "":
		return nil, errNoRef
	case ref == branchPrefix+c.repo.defaultBranch:
		return nil, badInput("Cannot delete the default branch")
	}
	if err := c.moveRef(refUpdate{ref: ref, before: before, after: noCommit}); err != nil {
		return nil, err
	}
	return &reply{status: http.StatusNoContent, header: http.Header{}}, nil
}

func (c *call) moveRef(u refUpdate) error {
	if strings.HasPrefix(u.ref, pullPrefix) {
		return badInput("refs/pull/* is read-only.")
	}
	if _, err := c.repo.git("check-ref-format", u.ref); err != nil {
		return badInput(u.ref + " is not a valid ref name.")
	}
	if err := c.repo.checkUpdate(c.token, u); err != nil {
		return err
	}
	return c.repo.moveRef(c.actor(), u)
}
