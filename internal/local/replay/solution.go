package replay

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// A solution is a real change, as lines without their comments.
type solution struct {
	added, removed []string // of its code
	newFiles       []string // likewise
	tests          string   // what it added to them
	inlineTests    bool     // it added some to its code
}

var inlineTest = regexp.MustCompile("(?m)^\\+\\s*(#\\[(\\w+::)?test\\b|//[/!] ```)")

var comment = regexp.MustCompile(`^\s*(//|#|/?\*|--)|^\s*$`)

func readSolution(patch workspace.Patch) (s solution) {
	var tests strings.Builder
	for _, file := range patch.Files {
		header, hunks, _ := strings.Cut(file.Text, "\n@@")
		if isCode(file.Path) && (strings.Contains(header, "\nnew file") || strings.Contains(header, "\nrename to")) {
			s.newFiles = append(s.newFiles, file.Path)
		}
		s.inlineTests = s.inlineTests || isCode(file.Path) && inlineTest.MatchString(hunks)
		for line := range strings.SplitSeq(hunks, "\n") {
			switch {
			case line == "" || comment.MatchString(line[1:]):
			case line[0] == '+' && language.IsTestFile(file.Path):
				tests.WriteString(line[1:] + "\n")
			case line[0] == '+' && isCode(file.Path):
				s.added = append(s.added, line[1:])
			case line[0] == '-' && isCode(file.Path):
				s.removed = append(s.removed, line[1:])
			}
		}
	}
	s.tests = tests.String()
	return s
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// isIn reports whether a text has one of the lines that are new in the code. A short one could be anybody's.
func (s solution) isIn(text string) bool {
	text, old := squeeze(text), collect.Texts(s.removed, squeeze)
	return slices.ContainsFunc(s.added, func(line string) bool {
		line = squeeze(line)
		return len(line) >= 16 && strings.Contains(text, line) && !slices.Contains(old, line)
	})
}

// maxNames is the most that a task can be given without being told its solution.
const maxNames = 12

var (
	identifier = regexp.MustCompile(`[A-Za-z_]\w{2,}`)
	literal    = regexp.MustCompile("\"((?:[^\"\\\\]|\\\\.)*)\"|'((?:[^'\\\\]|\\\\.)*)'|`([^`]*)`")
	// placeholder is where a message has a value put in.
	placeholder = regexp.MustCompile(`%[-+# \d.]*\w|\$?\{[^}]*\}|\\.`)
	declaration = regexp.MustCompile(`^(?:(?:export|default|pub\S*|async) +)*(?:type|class|struct|enum|interface|trait|` +
		`const|var|let) +(\w+)|^\s*(?:(?:export|default|pub\S*|async) +)*(?:func|function\*?|def|fn) +(?:\([^)]*\) *)?(\w+)`)
	receiver = regexp.MustCompile(`^func \((?:\w+ )?\*?(\w+)`)
	// body follows a signature: a block, or a value that is not some parameter's default.
	body = regexp.MustCompile(`\s+\{.*$|^([^(]*?)\s+=\s.*$`)
)

// giveNames tells a task what its tests call for and nobody could guess: new names, files and messages.
// unbuilt is whether the tests failed to load without them, and existed finds a pattern in the parent's files.
func (s solution) giveNames(t *backtest.Task, unbuilt bool, existed func(pattern string) bool) error {
	told := t.Title + "\n" + t.Text
	names := slices.Concat(s.declarations(unbuilt, existed), s.newWords(told, existed), s.messages(told, existed))
	for _, file := range s.newFiles {
		if stem := strings.TrimSuffix(path.Base(file), path.Ext(file)); !strings.Contains(told, file) &&
			regexp.MustCompile(`(?m)(import|require|from|use)\b.*\b`+regexp.QuoteMeta(stem)+`\b`).MatchString(s.tests) {
			names = append(names, "the file "+file)
		}
	}
	names = collect.Filter(collect.Unique(names), func(name string) bool { // a declaration has its name
		return !slices.ContainsFunc(names, func(other string) bool {
			return other != name && slices.Contains(identifier.FindAllString(other, -1), name)
		})
	})
	if len(names) > maxNames {
		return drop{why: fmt.Sprintf("its tests call more than %d names that its text does not give", maxNames)}
	}
	if len(names) > 0 {
		t.Text = strings.TrimSpace(t.Text + "\n\nOther code will use these exact names and texts:\n\n" +
			markup.Fence(strings.Join(names, "\n"), ""))
	}
	return nil
}

func word(name string) string { return `\<` + name + `\>` }

func declared(line string) string {
	match := declaration.FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	return match[1] + match[2]
}

// declarations lists the signatures that the tests use, if they are new, or so changed that the tests do not build.
func (s solution) declarations(unbuilt bool, existed func(string) bool) (signatures []string) {
	used := identifier.FindAllString(literal.ReplaceAllString(s.tests, ""), -1)
	before := collect.Texts(s.removed, declared)
	for _, line := range s.added {
		// That a new type has String or Error is the solution's own affair.
		if owner := receiver.FindStringSubmatch(line); owner != nil && !slices.Contains(used, owner[1]) &&
			!existed(word(owner[1])) && existed(word(declared(line))) {
			continue
		}
		if name := declared(line); slices.Contains(used, name) && !slices.Contains(s.removed, line) &&
			(unbuilt || !slices.Contains(before, name)) {
			signatures = append(signatures, body.ReplaceAllString(strings.TrimSpace(line), "$1"))
		}
	}
	return signatures
}

// newWords lists the fields, options and methods that only the change has, in both its code and its tests.
func (s solution) newWords(told string, existed func(string) bool) []string {
	code := literal.ReplaceAllStringFunc(strings.Join(s.added, "\n"), func(text string) string {
		if strings.Contains(text, " ") { // a message, and not a key
			return ""
		}
		return text
	})
	used, known := identifier.FindAllString(s.tests, -1), identifier.FindAllString(told, -1)
	return collect.Filter(collect.Unique(identifier.FindAllString(code, -1)), func(name string) bool {
		local := `\b` + name + `\b(, \w+)* :=|\s(const|let|var) ` + name + `\b`
		return slices.Contains(used, name) && !slices.Contains(known, name) &&
			!regexp.MustCompile(local).MatchString(code) && !existed(word(name))
	})
}

// messages lists the new or reworded texts in the code of which the tests expect some words.
func (s solution) messages(told string, existed func(string) bool) (texts []string) {
	before := strings.Join(s.removed, "\n")
	for _, line := range s.added {
		for _, match := range literal.FindAllStringSubmatch(line, -1) {
			if slices.ContainsFunc(phrases(cmp.Or(match[1:]...)), func(phrase string) bool {
				reworded := strings.Contains(before, phrase) && !strings.Contains(before, match[0])
				return len(phrase) >= 5 && strings.Contains(s.tests, phrase) &&
					!strings.Contains(told, phrase) && (reworded || !existed(regexp.QuoteMeta(phrase)))
			}) {
				texts = append(texts, `"`+cmp.Or(match[1:]...)+`"`)
			}
		}
	}
	return texts
}

// phrases lists each three words in a row of a message, or fewer where no more stand between its placeholders.
func phrases(message string) (all []string) {
	for _, part := range placeholder.Split(message, -1) {
		words := strings.Fields(part)
		for end := min(3, len(words)); end > 0 && end <= len(words); end++ {
			all = append(all, strings.Trim(strings.Join(words[max(end-3, 0):end], " "), `:,.'"`))
		}
	}
	return all
}
