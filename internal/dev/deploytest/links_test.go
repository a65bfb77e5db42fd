package deploytest

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS("../../..")

func TestEveryLinkInTheManualResolves(t *testing.T) {
	for _, name := range files(t, "*.md", "docs/*.md", "docs/*/*.md", "testdata/README.md") {
		for _, link := range readPage(t, repository, name).links {
			if err := follow(t, repository, name, link); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	index := readPage(t, repository, "docs/README.md")
	for _, name := range files(t, "docs/*.md", "docs/*/*.md") {
		if name = strings.TrimPrefix(name, "docs/"); name != "README.md" && !slices.Contains(index.links, name) {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func TestEveryPageThatTheProgramNamesExists(t *testing.T) {
	mention := regexp.MustCompile(`\bdocs/[\w/-]+\.(md|json)(#[\w-]+)?`)
	sources := files(t, "app.yml", "Dockerfile", "deploy/*", "instructions/*.md")
	for _, root := range []string{"cmd", "internal"} {
		err := fs.WalkDir(repository, root, func(name string, _ fs.DirEntry, err error) error {
			// Tests are left out, because they name the pages of made-up repositories.
			isSource := slices.Contains([]string{".go", ".tmpl", ".html", ".yml", ".yaml", ".toml"}, path.Ext(name))
			if isSource && !strings.HasSuffix(name, "_test.go") {
				sources = append(sources, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range sources {
		for _, link := range mention.FindAllString(string(read(t, repository, name)), -1) {
			if err := follow(t, repository, ".", link); err != nil {
				t.Errorf("%s names %s: %v", name, link, err)
			}
		}
	}
}

func TestBrokenLinksAreNoticed(t *testing.T) {
	site := fstest.MapFS{"a/b.md": {Data: []byte("# Red, then `green`\n\n```sh\n# comment\n```\n")}}
	for link, works := range map[string]bool{
		"b.md": true, "../a": true, "#red-then-green": true, "https://example.com/c.md": true,
		"c.md": false, "a/b.md": false, "b.md#red": false, "#comment": false,
	} {
		if err := follow(t, site, "a/b.md", link); (err == nil) != works {
			t.Errorf("following %s gives %v", link, err)
		}
	}
}

// follow says why a link on a page leads nowhere. It does not follow links to other sites.
func follow(t *testing.T, site fs.FS, from, link string) error {
	t.Helper()
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err
	}
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if _, err := fs.Stat(site, target); err != nil {
		return err
	}
	if address.Fragment != "" && !slices.Contains(readPage(t, site, target).anchors, address.Fragment) {
		return fmt.Errorf("%s has no such heading", target)
	}
	return nil
}

type page struct{ links, anchors []string }

// GitHub drops these from a heading to make its anchor.
var punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)

func readPage(t *testing.T, site fs.FS, name string) (p page) {
	t.Helper()
	source := read(t, site, name)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			words := punctuation.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			visit(child)
		}
	}
	visit(document)
	return p
}

// files lists the repository's files that match the patterns, each of which must match some.
func files(t *testing.T, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		matches, err := fs.Glob(repository, pattern)
		if len(matches) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		names = append(names, matches...)
	}
	return names
}

func read(t *testing.T, site fs.FS, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(site, name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
