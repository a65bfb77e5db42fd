// Package convention reads how a repository writes its commits and pull requests,
// and makes Colony's text follow that. It only reads trees.
package convention

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// githubFolders are where GitHub looks for a repository's community files, in its order.
var githubFolders = []string{".github", ".", "docs"}

// find returns the text of the first file in the folders that has a matching name.
func find(tree fs.FS, name *regexp.Regexp, folders ...string) string {
	for _, folder := range folders {
		entries, _ := fs.ReadDir(tree, folder) // what cannot be read counts as absent
		for _, entry := range entries {
			if entry.IsDir() || !name.MatchString(entry.Name()) {
				continue
			}
			if content, err := fs.ReadFile(tree, path.Join(folder, entry.Name())); err == nil {
				text := strings.ToValidUTF8(strings.TrimPrefix(string(content), "\ufeff"), "\ufffd")
				return strings.ReplaceAll(text, "\r\n", "\n")
			}
		}
	}
	return ""
}

// head keeps the whole lines that fit in limit bytes.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndex(text[:limit], "\n")+1]
}

const maxTemplate = 16 << 10

var templateName = regexp.MustCompile(`(?i)^pull_request_template(\.(md|markdown|txt))?$`)

// Template returns the pull request template that GitHub would offer, or "".
// A folder of templates has no default, so it does not count.
func Template(tree fs.FS) string {
	return head(find(tree, templateName, githubFolders...), maxTemplate)
}
