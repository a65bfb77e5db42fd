package proof

import (
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// A setting is one value in a configuration file. A list gives one for each item.
type setting struct {
	path       string
	key, value string // the key is dotted, from the root
}

// settingsKeys matches the keys of a file that concern tests and linters. It is nil if the file has no such settings.
func settingsKeys(name string) *regexp.Regexp {
	for _, kind := range language.Gather(func(l *language.Language) []language.SettingsFile { return l.Settings }) {
		if kind.Name.MatchString(path.Base(name)) {
			return kind.Keys
		}
	}
	return nil
}

func readSettings(name string, content []byte) []setting {
	keys := settingsKeys(name)
	if keys == nil || language.IsFixture(name) {
		return nil
	}
	r := settingsReader{path: name}
	r.read(collect.First(content, maxSource))
	return collect.Filter(r.settings, func(s setting) bool { return keys.MatchString(s.key) })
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

func subkey(key, name string) string {
	return source.Clip(key+"."+strings.Trim(name, `"' `), source.MaxName)
}

func (r *settingsReader) read(content []byte) {
	switch extension := path.Ext(r.path); {
	case collect.OneOf(extension, ".yml", ".yaml"):
		var root yaml.Node
		if yaml.Unmarshal(content, &root) == nil {
			r.readYAML("", &root)
		}
	case extension == ".eslintignore":
		for _, pattern := range commandsIn(string(content)) {
			r.add("ignore", pattern)
		}
	case language.NameOf(r.path) == "JavaScript",
		collect.OneOf(extension, ".json", ".jsonc", ".eslintrc", ".nycrc", ".c8rc"):
		if c, _ := language.LexJavaScript(content); c.Link() {
			for _, statement := range c.Statements() {
				if statement.At(0) != "import" {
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
func (r *settingsReader) readObject(key string, value source.Code) {
	if value.At(1) == ":" {
		key, value = subkey(key, value.At(0)), value[2:]
	}
	if value.LastGroup("{", "[", "(") < 0 && key != "" {
		r.add(key, value.Brief())
	}
	for i := range value.Outer() {
		for _, member := range value.Inside(i).Split(",") {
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
