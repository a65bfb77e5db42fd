package proof

import (
	"cmp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// A Mutant is the head with one fault in a line that the change wrote.
type Mutant struct {
	evidence.CheckFinding // what no test notices, if none does

	file       file
	start, end int
	text       string
	rank       int // of its kind
	hunk       hunk
}

// Files is what to lay over the head.
func (m Mutant) Files() []Edit {
	content := m.file.New
	return []Edit{{m.Path, content, slices.Concat(content[:m.start], []byte(m.text), content[m.end:])}}
}

// faults are in the order of how much they tell. All are gross: a fault at a boundary often changes nothing that
// matters. Each returns what is to take the place of one token, if it applies there.
var faults = []func(line, int) (text, message string){skipBranch, swapOperator, swapResult}

// Mutants lists all that are worth trying: first one from each part of the change, then a second, and so on.
// Undoing a part tells something only if undoing all of them is noticed.
func (d *Diff) Mutants(undo bool) (all []Mutant) {
	lines := d.newLines()
	parts := len(slices.CompactFunc(slices.Clone(lines), samePart))
	for i, l := range lines {
		if undo && parts > 1 && (i == 0 || !samePart(lines[i-1], l)) && canUndo(l) {
			how := "the block of changed lines here is put back as it was, and the rest of the change stays"
			if l.hunk.old == "" {
				how = "the block of new lines here is removed, and the rest of the change stays"
			}
			all = append(all, l.mutant(l.hunk.start, l.hunk.end, l.hunk.old, how, 0))
		}
		if m, ok := l.firstFault(); ok {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b Mutant) int { return a.rank - b.rank })
	type part struct {
		path  string
		start int
	}
	taken := map[part]int{}
	for i, m := range all {
		all[i].rank += taken[part{m.Path, m.hunk.start}]
		taken[part{m.Path, m.hunk.start}]++
	}
	slices.SortStableFunc(all, func(a, b Mutant) int { return a.rank - b.rank })
	return all
}

func samePart(a, b line) bool { return a.file.Path == b.file.Path && a.hunk.start == b.hunk.start }

func (l line) mutant(start, end int, text, message string, rank int) Mutant {
	finding := evidence.CheckFinding{Path: l.file.Path, Line: l.number(), Message: "No test fails if " + message + "."}
	return Mutant{finding, l.file, start, end, text, rank, l.hunk}
}

func (l line) firstFault() (Mutant, bool) {
	for rank, fault := range faults {
		for i, t := range collect.First(l.tokens(), source.MaxName) {
			if text, message := fault(l, l.at+i); message != "" {
				return l.mutant(t.Start, t.End, text, message, 2*rank), true
			}
		}
	}
	return Mutant{}, false
}

// canUndo reports whether the code around a line's hunk is likely to compile with its old lines, and to act otherwise.
func canUndo(l line) bool {
	f := l.file
	before, after := language.Lex(f.Path, []byte(l.hunk.old)), language.Lex(f.Path, f.New[l.hunk.start:l.hunk.end])
	lost, added := collect.Changes(before, after, func(t source.Token) string { return t.Text })
	changed := slices.Concat(lost, added)
	depth := func(c source.Code) int {
		n := collect.CountBy(c, func(t source.Token) string { return t.Text })
		return n["{"] + n["("] + n["["] - n["}"] - n[")"] - n["]"]
	}
	defines := func(t source.Token) bool { return t.Is("func", "def", "function", "fn", "sub", "class", "import") }
	// With only names changed, it is a renaming or a call of a new helper.
	means := func(t source.Token) bool {
		return t.Kind == source.Number || t.Is("if", "!", "not", "&&", "||", "and", "or") || swaps[t.Text] != "" ||
			len(before) == 0 && t.Is("(", "=")
	}
	return f.Old != nil && depth(before) == depth(after) && !slices.ContainsFunc(after, defines) &&
		!slices.ContainsFunc(changed, func(t source.Token) bool { return signs().Declaring[t.Text] }) &&
		slices.ContainsFunc(changed, means) && !passesOnAnError(l.code, l.at)
}

// passesOnAnError reports whether a line begins the handling of a failure that a test could hardly cause.
func passesOnAnError(c source.Code, at int) bool {
	header := c[at:min(at+source.MaxQuote, len(c))]
	header = header[:cmp.Or(max(header.Find("{"), 0), len(header))]
	return strings.Contains(header.String(), "err != nil") || header.Has("NULL", "__name__", "TYPE_CHECKING")
}

var never = map[string]string{"Python": "False and", "C": "0 &&", "Perl": "0 &&", "Lua": "false and"}

// skipBranch makes a condition, or its first alternative, false.
func skipBranch(l line, i int) (text, message string) {
	c := l.code
	if i != conditionIn(l) || c[i].End == 0 || c.At(i) == "let" || passesOnAnError(c, l.at) || onlyLogs(l) {
		return "", ""
	}
	text = cmp.Or(never[language.NameOf(l.file.Path)], "false &&") + " " + string(l.file.New[c[i].Start:c[i].End])
	if slices.ContainsFunc(l.tokens(), func(t source.Token) bool { return t.Is("||", "or") }) {
		return text, "the first alternative in " + l.quote() + " is taken to be false"
	}
	return text, "the condition in " + l.quote() + " is taken to be false"
}

// conditionIn returns where the condition of a line's first if begins, or -1.
func conditionIn(l line) int {
	c := l.code
	keyword := slices.IndexFunc(collect.First(l.tokens(), source.MaxName),
		func(t source.Token) bool { return t.Is("if", "elif", "elsif", "elseif") })
	switch i := l.at + keyword + 1; {
	case keyword < 0 || c.At(i-2) == "#":
		return -1
	case l.file.language.Name == "Go":
		return i + c[i:l.end].Find(";") + 1 // after a short statement
	case c.At(i) == "(" && !c.Is(c.After(i), "&&", "||", "and", "or", "==", "!=", "<", ">", ".", "in"):
		return i + 1
	default:
		return i
	}
}

func onlyLogs(l line) bool {
	body := l.code.Inside(l.end - 1).Statements()
	return len(body) > 0 && !slices.ContainsFunc(body, func(s source.Code) bool { return !logs(s) })
}

var swaps = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">": "<=", "<=": ">", ">=": "<", "eq": "ne", "ne": "eq",
	"+": "-", "-": "+", "*": "+", "/": "*", "+=": "-=",
}

func swapOperator(l line, i int) (text, message string) {
	c, t := l.code, l.code[i]
	isOperand := func(j int) bool { return j >= l.at && j < l.end && c[j].Kind != source.String }
	spaced := t.Start > 0 && t.End < len(l.file.New) && l.file.New[t.Start-1] == ' ' && l.file.New[t.End] == ' '
	if swaps[t.Text] == "" || !spaced || !isOperand(i-1) || !isOperand(i+1) || c[i-1].Kind == source.Symbol &&
		!c.Is(i-1, ")", "]") || l.tokens().Has("make", "malloc", "import", "export") || passesOnAnError(c, l.at) ||
		onlyLogs(l) || language.NameOf(l.file.Path) == "Shell" && t.Is("<", ">", "-") {
		return "", ""
	}
	return swaps[t.Text], source.Quote(t.Text) + " becomes " + source.Quote(swaps[t.Text]) + " in " + l.quote()
}

var opposites = map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}

// swapResult changes a literal that a line returns.
func swapResult(l line, i int) (text, message string) {
	switch t := l.code[i]; {
	case l.code.At(l.at) != "return" || i != l.at+1:
		return "", ""
	case t.Kind == source.Number:
		text = t.Text + " + 1"
	case t.Kind == source.String && (i+1 == l.end || l.code.Is(i+1, ";", "}")):
		text = string(l.file.New[t.Start:t.End-1]) + "x" + string(l.file.New[t.End-1])
	default:
		text = opposites[t.Text]
	}
	if text == "" || l.tokens().Has(",") && l.file.language.Name == "Go" { // a value beside an error is not looked at
		return "", ""
	}
	return text, l.quote() + " returns something else"
}

// GatesFor lists those that could notice a mutant.
func (d *Diff) GatesFor(m Mutant) []evidence.Gate { return d.gatesOver(m.Files()) }

// A Fate is what became of a mutant.
type Fate int

// The fates.
const (
	Survived Fate = iota
	Noticed
	Broken // it does not compile, so it shows nothing
)

// FateOf reads the results of some gates on a mutant beside those on the head.
func FateOf(results, head evidence.Gates) (fate Fate) {
	for _, r := range results {
		whole := *cmp.Or(resultOf(head, r.Gate), &r)
		whole.Gate = r.Gate // which may be narrowed
		switch {
		case isClean(r, whole):
		case !RunsTests(r.Gate) || buildError().MatchString(r.Excerpt) ||
			whole.Status != evidence.Passed && !testsOf(whole).Complete:
			return Broken
		default:
			fate = Noticed
		}
	}
	return fate
}
