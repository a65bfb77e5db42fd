package githubsim

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

var repoRoutes = []route{
	{"GET /repos/{owner}/{repo}", "repos/get", needs(read, "metadata"), getRepo},
	{
		"GET /repos/{owner}/{repo}/collaborators/{username}/permission", "repos/get-collaborator-permission-level",
		needs(read, "metadata"), getPermission,
	},
	{"GET /repos/{owner}/{repo}/contents/{path}", "repos/get-content", needs(read, "contents"), getContent},
}

func getRepo(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, c.repoJSON(c.repo)), nil
}

func getPermission(c *call) (*reply, error) {
	login := c.params["username"]
	role := c.repo.role(login)
	permission := role
	switch role {
	case "maintain":
		permission = write
	case "triage":
		permission = read
	}
	user := collaboratorJSON{userJSON: c.server.userJSON(login), RoleName: role}
	return jsonReply(http.StatusOK, permissionJSON{Permission: permission, RoleName: role, User: user}), nil
}

func getContent(c *call) (*reply, error) {
	r, path := c.repo, strings.Trim(c.params["path"], "/")
	ref := cmp.Or(c.query("ref"), r.defaultBranch)
	commit, err := r.Resolve(ref)
	if err != nil {
		return nil, refuse(http.StatusNotFound, "No commit found for the ref "+ref)
	}
	if entries := r.listTree(commit, cmp.Or(path, ".")+"/"); len(entries) > 0 {
		return jsonReply(http.StatusOK, each(entries, r.contentJSON)), nil
	}
	entries := r.listTree(commit, path)
	if len(entries) != 1 {
		return nil, errNotFound
	}
	file := fileJSON{contentJSON: r.contentJSON(entries[0]), Encoding: "none"}
	if file.Size <= maxInlineContent {
		content, err := r.gitAbout(file.SHA, "cat-file", "blob", file.SHA)
		if err != nil {
			return nil, err
		}
		file.Encoding, file.Content = "base64", base64Lines(content)
	}
	return jsonReply(http.StatusOK, file), nil
}

// A larger file is described, but its content is left out.
const maxInlineContent = 1 << 20

// base64Lines breaks lines as GitHub does, which strict decoders refuse.
func base64Lines(content string) string {
	var lines strings.Builder
	for chunk := range slices.Chunk([]byte(content), 45) {
		lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return lines.String()
}
