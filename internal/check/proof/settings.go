package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A setting is one value in a configuration file. A list gives one for each item.
type setting struct {
	path       string
	key, value string // the key is dotted, from the root
}

// A settingsFile is a kind of file, and the keys in it that concern tests and linters.
type settingsFile struct{ name, keys *regexp.Regexp }

var settingsFiles = []settingsFile{
	{regexp.MustCompile(`^(\.golangci\.\w+|staticcheck\.conf|\.eslintrc.*|\.eslintignore|(eslint|jest|vitest|ava|playwright)\.config\.\w+|\.mocharc\.\w+|\.(nyc|c8)rc.*|` +
		`biome\.jsonc?|tsconfig.*\.json|\.?(pytest|mypy)\.ini|\.?(ruff|clippy|pytest)\.toml|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json|nextest\.toml)$`), regexp.MustCompile(``)},
	{regexp.MustCompile(`^vite\.config\.\w+$`), regexp.MustCompile(`^test\.`)},
	{regexp.MustCompile(`^package\.json$`), regexp.MustCompile(`^(jest|mocha|ava|nyc|c8|eslintConfig|eslintIgnore)\b`)},
	{regexp.MustCompile(`^\.npmrc$`), regexp.MustCompile(`^(script-shell|node-options)`)},
	{regexp.MustCompile(`^(pyproject\.toml|setup\.cfg|tox\.ini)$`), regexp.MustCompile(`^(tool[.:])?(pytest|ruff|mypy|pyright|pylint|flake8|coverage)\b`)},
	{regexp.MustCompile(`^Cargo\.toml$`), regexp.MustCompile(`^(workspace\.)?lints\.|^workspace\.(exclude|default-members)|^(package|lib|bin|test|profile\.\w+)\.(test|doctest|autotests|harness|debug-assertions)$|^test\.required-features`)},
	{regexp.MustCompile(`^config\.toml$`), regexp.MustCompile(`^(build|target\..*)\.(runner|rustflags)$`)},
}

func isSettingsFile(name string) bool {
	return slices.ContainsFunc(settingsFiles, func(kind settingsFile) bool { return kind.name.MatchString(path.Base(name)) })
}

func readSettings(name string, content []byte) []setting {
	for _, kind := range settingsFiles {
		if !kind.name.MatchString(path.Base(name)) || fixturePath.MatchString(name) {
			continue
		}
		r := settingsReader{path: name}
		r.read(content[:min(len(content), maxSource)])
		return only(r.settings, func(s setting) bool { return kind.keys.MatchString(s.key) })
	}
	return nil
}

type settingsReader struct {
	path     string
	settings []setting
}

func (r *settingsReader) add(key, value string) {
	if value = strings.Trim(value, `"' `); value != "" {
		r.settings = append(r.settings, setting{r.path, strings.Trim(key, "."), value})
	}
}

func subkey(key, name string) string { return clip(key+"."+strings.Trim(name, `"' `), maxSubject) }

func (r *settingsReader) read(content []byte) {
	switch extension := path.Ext(r.path); {
	case oneOf(extension, ".yml", ".yaml"):
		var root yaml.Node
		if yaml.Unmarshal(content, &root) == nil {
			r.readYAML("", &root)
		}
	case extension == ".eslintignore":
		for _, pattern := range commandsIn(string(content)) {
			r.add("ignore", pattern)
		}
	case languageOf(r.path) == javascript || oneOf(extension, ".json", ".jsonc", ".eslintrc", ".nycrc", ".c8rc"):
		if c, _ := lex(javascript, content); c.link() {
			for _, statement := range c.statements() {
				if statement.at(0) != "import" {
					r.readObject("", statement)
				}
			}
		}
	default:
		r.readSections(string(content))
	}
}

func (r *settingsReader) readYAML(key string, node *yaml.Node) {
	r.add(key, node.Value)
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			r.readYAML(key, child)
		} else if i%2 == 1 {
			r.readYAML(subkey(key, node.Content[i-1].Value), child)
		}
	}
}

// readObject reads JSON, and the object literals of a configuration in JavaScript.
func (r *settingsReader) readObject(key string, value code) {
	if value.at(1) == ":" {
		key, value = subkey(key, value.at(0)), value[2:]
	}
	if value.lastGroup("{", "[", "(") < 0 && key != "" {
		r.add(key, value.brief())
	}
	for i := range value.outer() {
		for _, member := range value.inside(i).split(",") {
			r.readObject(key, member)
		}
	}
}

var (
	sectionLine = regexp.MustCompile(`^\[+([^\],]+)\]+$`)
	keyLine     = regexp.MustCompile(`^([\w"'*./ -]+?)\s*=\s*(.*)`)
)

// readSections reads INI files and TOML, in which a value may go on over several lines.
func (r *settingsReader) readSections(text string) {
	var section, key string
	for line := range strings.Lines(shellComment.ReplaceAllString(text, "")) {
		value := strings.TrimSpace(line)
		if match := sectionLine.FindStringSubmatch(value); match != nil {
			section = subkey("", strings.NewReplacer(`"`, "", "'", "").Replace(match[1]))
			continue
		}
		if match := keyLine.FindStringSubmatch(value); match != nil && !strings.HasPrefix(strings.Trim(value, `"'`), "-") {
			key, value = subkey(section, match[1]), match[2]
		}
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",[]{} \t", r) }) {
			r.add(key, item)
		}
	}
}
