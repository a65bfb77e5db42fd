package markup

import (
	"html"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var imageTag = regexp.MustCompile(`(?i)<img\s[^>]*?\bsrc\s*=\s*["']?([^"'\s>]+)`)

// Images lists the addresses of the images that Markdown shows, each once.
func Images(markdown string) []string {
	source := []byte(markdown)
	document, ok := Parse(source)
	if !ok {
		return nil
	}
	var addresses []string
	listed := map[string]bool{}
	add := func(address []byte) {
		if plain := html.UnescapeString(string(address)); !listed[plain] {
			addresses, listed[plain] = append(addresses, plain), true
		}
	}
	addTags := func(lines *text.Segments) {
		for _, tag := range imageTag.FindAllSubmatch(lines.Value(source), -1) {
			add(tag[1])
		}
	}
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Image:
			add(node.Destination)
		case *ast.RawHTML:
			addTags(node.Segments)
		case *ast.HTMLBlock:
			addTags(node.Lines())
		}
	})
	return addresses
}
