package conformance

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"colony.example/colony/internal/dev/testenv"
)

// Permission is one of an App's, as a manifest has it.
type Permission struct{ Name, Level string }

// Permissions lists, for each Checker.Endpoint, the permissions under which GitHub's documentation has it.
// It reads the package's copy of that page, because the package's JSON is from a far older one.
func Permissions(t testing.TB) map[string][]Permission {
	t.Helper()
	source, err := os.ReadFile(testenv.NodeModule(t, "@octokit/app-permissions/cache/api.github.com.html"))
	if err != nil {
		t.Fatal(err)
	}
	page, err := html.Parse(bytes.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	permissions, name := map[string][]Permission{}, ""
	for node := range page.Descendants() {
		switch node.DataAtom {
		case atom.H2: // Repository permissions for "Pull requests"
			_, title, _ := strings.Cut(textOf(node), `"`)
			title, _, _ = strings.Cut(title, `"`)
			name = permissionNamed(title)
		case atom.Tr: // GET /repos/{owner}/{repo}/pulls, read, and more
			if row := strings.Fields(textOf(node)); len(row) > 2 {
				endpoint := row[0] + " " + row[1]
				permissions[endpoint] = append(permissions[endpoint], Permission{name, row[2]})
			}
		default:
		}
	}
	return permissions
}

func textOf(node *html.Node) (text string) {
	for part := range node.Descendants() {
		if part.Type == html.TextNode {
			text += part.Data + " "
		}
	}
	return text
}

// permissionNamed turns the documentation's name for one into a manifest's.
func permissionNamed(title string) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(title)), "_"), "commit_")
}
