package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

const (
	expectationForms = `passes, 0 errors, exit N, no output, contains "text", ` +
		`or a number, alone or after =, <, <=, > or >=`
	numeral = `-?\d+(?:\.\d+)?`
)

type expectationKind int

const (
	exits expectationKind = iota
	silent
	compares
	contains
)

type expectation struct {
	text     string // in one spelling, however it was typed
	kind     expectationKind
	number   float64 // the exit code, or the number to compare with
	operator string
	needle   string
}

var (
	exitForm     = regexp.MustCompile(`^exit (\d+)$`)
	numberForm   = regexp.MustCompile(`^(=|<=?|>=?)? ?(` + numeral + `)$`)
	containsForm = regexp.MustCompile(`^(?i:contains)\s+["“„](.+)["”“]$`)
	// In contains "a" and "b", the text is not all that lies between the outer quotes.
	severalTexts = regexp.MustCompile(`(^|[^\\])["”](,|\s+(?i:and|or|but)\s)\s*(\pL+\s+)*["“]`)
	operators    = strings.NewReplacer("≤", "<=", "≥", ">=")

	printedNumber = regexp.MustCompile(`^(` + numeral + `)(?:%| [^\s\d]\S*)?$`) // wc names the file after the number
	fileCount     = regexp.MustCompile(`^.+:(\d+)$`)
)

func parseExpectation(text string) (expectation, bool) {
	written := strings.TrimSuffix(text, ".")
	if code, rest, ok := cutCode(written); ok && rest == "" {
		written = code
	}
	if match := containsForm.FindStringSubmatch(written); match != nil {
		needle := strings.ReplaceAll(match[1], `\"`, `"`)
		want := expectation{text: `contains "` + match[1] + `"`, kind: contains, needle: needle}
		return want, !severalTexts.MatchString(match[1])
	}
	words := operators.Replace(strings.ToLower(strings.Join(strings.Fields(written), " ")))
	if match := exitForm.FindStringSubmatch(words); match != nil {
		code, err := strconv.ParseUint(match[1], 10, 8)
		return expectation{text: words, kind: exits, number: float64(code)}, err == nil
	}
	if match := numberForm.FindStringSubmatch(words); match != nil {
		number, err := strconv.ParseFloat(match[2], 64)
		words = strings.TrimSpace(match[1] + " " + match[2])
		return expectation{text: words, kind: compares, operator: match[1], number: number}, err == nil
	}
	if words == "no output" {
		return expectation{text: words, kind: silent}, true
	}
	return expectation{text: words, kind: exits}, text == "" || words == "passes" || words == "0 errors"
}

// Holds judges a criterion by what its command did, and gives a short account
// of that. Prose and unknown expectations never hold.
func Holds(c evidence.Criterion, exitCode int, stdout, stderr string) (ok bool, got string) {
	want, known := parseExpectation(c.Expectation)
	switch {
	case c.Command == "":
		return false, "no command"
	case !known:
		return false, "unknown expectation"
	case want.kind == exits:
		return float64(exitCode) == want.number, fmt.Sprint("exit ", exitCode)
	case exitCode != 0 && (exitCode != 1 || want.kind == contains): // grep exits 1 when it finds nothing
		return false, fmt.Sprint("exit ", exitCode)
	case want.kind == silent:
		return strings.TrimSpace(stdout+stderr) == "", printed(stdout + stderr)
	case want.kind == contains:
		if strings.Contains(stdout, want.needle) || strings.Contains(stderr, want.needle) {
			return true, printed(want.needle)
		}
		return false, printed(stdout + stderr)
	}
	number, ok := numberIn(stdout)
	if !ok {
		return false, "no number: " + printed(stdout+stderr)
	}
	return want.accepts(number), "printed " + strconv.FormatFloat(number, 'f', -1, 64)
}

func (e expectation) accepts(number float64) bool {
	switch {
	case number < e.number:
		return strings.HasPrefix(e.operator, "<")
	case number > e.number:
		return strings.HasPrefix(e.operator, ">")
	default:
		return e.operator != "<" && e.operator != ">"
	}
}

// numberIn reads one number, or the sum of grep -c's lines.
func numberIn(output string) (float64, bool) {
	output = strings.TrimSpace(output)
	if match := printedNumber.FindStringSubmatch(output); match != nil {
		number, err := strconv.ParseFloat(match[1], 64)
		return number, err == nil
	}
	var sum float64
	for line := range strings.Lines(output) {
		match := fileCount.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil {
			return 0, false
		}
		count, err := strconv.ParseUint(match[1], 10, 32)
		if err != nil {
			return 0, false
		}
		sum += float64(count)
	}
	return sum, output != ""
}

func printed(output string) string {
	const maxRunes = 60
	output = strings.TrimSpace(output)
	if output == "" {
		return "printed nothing"
	}
	start := fmt.Sprintf("%.*s", maxRunes, output)
	if start != output {
		start += "…"
	}
	return "printed " + strconv.Quote(start)
}
