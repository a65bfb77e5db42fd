package githubsim

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"net/http"
	"slices"
	"strings"
)

var objectRoutes = []route{
	{"POST /repos/{owner}/{repo}/git/blobs", "git/create-blob", needs(write, "contents"), createBlob},
	{"POST /repos/{owner}/{repo}/git/trees", "git/create-tree", needs(write, "contents"), createTree},
	{"POST /repos/{owner}/{repo}/git/commits", "git/create-commit", needs(write, "contents"), createCommit},
}

func createBlob(c *call) (rep *reply, err error) {
	var in struct {
		Content  string `json:"content"`
		Encoding string `json:"encoding"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	content := []byte(in.Content)
	switch in.Encoding {
	case "", "utf-8":
	case "base64":
		if content, err = base64.StdEncoding.DecodeString(in.Content); err != nil {
			return nil, invalid("Blob", "content")
		}
	default:
		return nil, invalid("Blob", "encoding")
	}
	sha, err := c.repo.writeObject("blob", content)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, c.repo.objectJSON("blob", sha)), nil
}

func createTree(c *call) (*reply, error) {
	var in struct {
		Base  string     `json:"base_tree"`
		Edits []treeEdit `json:"tree"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	r := c.repo
	switch {
	case len(in.Edits) == 0:
		return nil, badInput("Invalid tree info")
	case in.Base != "" && !r.holds("tree", in.Base) && !r.holds("commit", in.Base):
		return nil, badInput("base_tree is not a valid tree oid")
	}
	for _, edit := range in.Edits {
		if err := r.checkEdit(in.Base, edit); err != nil {
			return nil, err
		}
	}
	sha, err := r.editTree(in.Base, in.Edits)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, r.treeJSON(sha)), nil
}

var kindOfMode = map[string]string{
	"100644": "blob", "100755": "blob", "120000": "blob", "040000": "tree", "160000": "commit",
}

func (r *Repo) checkEdit(base string, e treeEdit) error {
	kind := kindOfMode[e.Mode]
	isSubmodule := kind == "commit" && len(e.SHA) == len(noCommit) // Its commit is in another repository.
	switch {
	case kind == "":
		return badInput("Must supply a valid tree.mode")
	case !fs.ValidPath(e.Path) || slices.Contains(strings.Split(e.Path, "/"), ".git"):
		return badInput("tree.path contains a malformed path component")
	case e.Content != nil && (e.SHA != "" || kind != "blob"):
		return badInput("Must supply either tree.sha or tree.content. Request will be rejected if both are present.")
	case e.deletes() && len(r.listTree(base, e.Path)) == 0:
		return badInput("GitRPC::BadObjectState")
	case e.SHA != "" && !isSubmodule && !r.holds(kind, e.SHA):
		return badInput("tree.sha " + e.SHA + " is not a valid " + kind)
	}
	return nil
}

func createCommit(c *call) (rep *reply, err error) {
	var in struct {
		Message   string   `json:"message"`
		Tree      string   `json:"tree"`
		Parents   []string `json:"parents"`
		Author    *stamp   `json:"author"`
		Committer *stamp   `json:"committer"`
		Signature string   `json:"signature"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	r := c.repo
	switch {
	case !r.holds("tree", in.Tree):
		return nil, badInput("Tree SHA does not exist")
	case slices.ContainsFunc(in.Parents, func(sha string) bool { return !r.holds("commit", sha) }):
		return nil, badInput("Parent SHA does not exist or is not a commit object")
	}
	made := commit{
		tree: in.Tree, parents: in.Parents, message: in.Message, author: in.Author.or(c.server.stampOf(c.actor())),
	}
	if in.Author == nil && in.Committer == nil && in.Signature == "" {
		made.committer = c.server.serverStamp()
		made.sha, err = r.storeSigned(made)
	} else {
		made.committer = in.Committer.or(made.author)
		made.sha, err = r.store(made)
	}
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, r.commitJSON(made)), nil
}

// or fills in what a request left out.
func (s *stamp) or(usual stamp) stamp {
	if s == nil {
		return usual
	}
	return stamp{cmp.Or(s.Name, usual.Name), cmp.Or(s.Email, usual.Email), cmp.Or(s.Date, usual.Date)}
}
