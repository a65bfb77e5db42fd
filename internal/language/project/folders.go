package project

import (
	"path"
	"regexp"
)

func folders(names string) *regexp.Regexp { return regexp.MustCompile(`(?i)(^|/)(` + names + `)(/|$)`) }

// Folders whose manifests may not be projects.
var (
	// ThirdParty folders never hold one.
	ThirdParty = folders(`node_modules|vendor|vendored|third[_-]?party|testdata|test[_-]data|([\w-]*[_-])?fixtures?_*`)
	// Examples are projects only in a repository that has no other.
	Examples = folders(`([\w-]*[_-])?(examples?|samples?|playground)|examples?[_-][\w-]*|demos?|docs?|documentation`)
	// Tooling is left alone too, unless a workspace names it.
	Tooling = folders(`[._][^/]*|tools|scripts|hack|templates?|fuzz|bench(es|marks?)?|e2e|external|deps|` +
		`dist|build|target|venv`)
	// Tests usually have a manifest for their own use.
	Tests = folders(`tests?`)
	// A Site beside a project at the root is about that project.
	Site = folders(`site|website|www`)
)

// IsAuxiliary reports whether a folder only shows or documents the real projects.
func (d Dir) IsAuxiliary() bool {
	for dir := d.Path; dir != "."; dir = path.Dir(dir) {
		if d.At(dir).HasAny("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs") ||
			len(d.At(dir+"/.vitepress").Files()) > 0 {
			return true
		}
	}
	return ThirdParty.MatchString(d.Path) || Examples.MatchString(d.Path)
}
