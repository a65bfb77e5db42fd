package proof

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

// loosenedSettings reports the changes to test and linter settings that make them check less.
func (d *Diff) loosenedSettings() {
	var added, dropped []setting
	was := map[string]string{}
	for _, f := range d.files {
		before := readSettings(f.Path, f.Old)
		whole := func(s setting) string { return s.key + "=" + s.value }
		lost, gained := collect.Changes(before, readSettings(f.Path, f.New), whole)
		dropped, added = append(dropped, lost...), append(added, gained...)
		for _, s := range before {
			was[s.path+s.key] = s.value
		}
		if f.Old == nil && d.splitsModule(f.Path) {
			d.reportGate(f.Path, f.Path, "takes its folder out of the module that the gates check")
		}
	}
	added, dropped = collect.Changes(added, dropped, setting.anywhere)

	sets, unsets, reset := map[setting][]string{}, map[setting][]string{}, collect.Set{}
	for _, s := range added {
		if old, existed := was[s.path+s.key]; s.loosens(old, existed) {
			sets[s.place()] = append(sets[s.place()], s.value)
		}
		reset[s.path+s.key] = true
	}
	for _, s := range dropped {
		isScalar := signs().OffValues[s.value] || collect.OneOf(s.value, "true", "True", "error", "deny") ||
			unicode.IsDigit(rune(s.value[0]))
		if s.wasEnforcing() && !s.withinOneOf(added) && sets[s.place()] == nil && (!isScalar || !reset[s.path+s.key]) {
			unsets[s.place()] = append(unsets[s.place()], s.value)
		}
	}
	for s, values := range sets {
		d.reportGate(s.path, s.key, "now has "+quoteFirst(values))
	}
	for s, values := range unsets {
		d.reportGate(s.path, s.key, "no longer has "+quoteFirst(values))
	}
}

func (s setting) place() setting { return setting{path: s.path, key: s.key} }

// anywhere is the same for a setting that moves to another file or section.
func (s setting) anywhere() string {
	if s.key == "linters.disable-all" && s.value == "true" {
		return "default=none" // as golangci-lint now spells it
	}
	return strings.ToLower(strings.ReplaceAll(s.key[strings.LastIndexByte(s.key, '.')+1:], "_", "-") + "=" + s.value)
}

func (s setting) loosens(old string, existed bool) bool {
	now, isNumber := parseNumber(s.value)
	before, wasNumber := parseNumber(old)
	switch {
	case isNumber && wasNumber && signs().Maximum.MatchString(s.key):
		return now > before
	case isNumber && wasNumber && signs().Minimum.MatchString(s.key):
		return now < before
	case strings.Contains(s.key, "rules.") && !strings.Contains(s.key, "exclu") || strings.Contains(s.key, "lints."):
		return signs().OffValues[s.value] && (s.value != "warn" || existed && !signs().OffValues[old])
	case strings.HasSuffix(s.key, "overrides.ignore_missing_imports"):
		return false // for a dependency that has no types
	case signs().Exempting.MatchString(s.key) && !signs().Warning.MatchString(s.key):
		return !signs().OffValues[s.value] && !signs().NotSource.MatchString(s.value)
	case signs().Selecting.MatchString(s.key):
		return !existed && !strings.Contains(s.key, "overrides") || s.value[0] == '!'
	case signs().Enforcing.MatchString(s.key) || signs().Switching.MatchString(s.key):
		return signs().OffValues[s.value] && s.value != "warn" || strings.HasPrefix(s.value, "ignore")
	}
	isFlag := strings.HasSuffix(s.key, "addopts") || strings.HasSuffix(s.key, "flags")
	return isFlag && signs().Narrowing.MatchString(s.value)
}

func (s setting) wasEnforcing() bool {
	return (signs().Enforcing.MatchString(s.key) || signs().Selecting.MatchString(s.key) ||
		strings.HasPrefix(s.value, "--strict") || strings.HasPrefix(s.value, "--cov-fail")) &&
		!signs().Exempting.MatchString(s.key) && !signs().OffValues[s.value] && !signs().RetiredLinters[s.value]
}

// withinOneOf reports whether a selected path gave way to a folder that holds it.
func (s setting) withinOneOf(added []setting) bool {
	return slices.ContainsFunc(collect.First(added, maxFindings), func(wider setting) bool {
		return wider.place() == s.place() && strings.HasPrefix(s.value, strings.TrimSuffix(wider.value, "/")+"/")
	})
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// splitsModule reports whether a new file makes a module of its own out of a folder that had tests.
func (d *Diff) splitsModule(file string) bool {
	dir := path.Dir(file)
	return dir != "." && slices.ContainsFunc(language.All(), func(l *language.Language) bool {
		isTest := func(name string) bool { return language.Of(name) == l && language.IsTestFile(name) }
		return l.ModuleFile == path.Base(file) && slices.ContainsFunc(list(d.Base, dir), isTest)
	})
}
