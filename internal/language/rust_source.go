package language

import (
	"bytes"
	"regexp"
	"slices"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

var rustSyntax = source.Syntax{
	LineComment: "//", BlockComments: true, NestedComments: true,
	Quote: regexp.MustCompile(`^[bc]?(r#{0,32})?"`), MultilineStrings: true,
	Character: regexp.MustCompile(`^b?'([^\\']|\\[^u]|\\x..|\\u\{\w{1,6}\})'`),
}

// A rustScope is a file, or a module in it.
type rustScope struct {
	prefix   string
	forTests bool
	marks    source.Marks
}

// A rustItem is a function, a module or the like.
type rustItem struct {
	whole      source.Code
	attributes []source.Code // without their #[ ]
	rest       source.Code
}

func rustItems(block source.Code) (items []rustItem) {
	for i := 0; i < len(block); {
		start := i
		var item rustItem
		for block.At(i) == "#" && block.At(i+1) == "[" {
			item.attributes, i = append(item.attributes, block.Inside(i+1)), block.After(i+1)
		}
		end := len(block)
		if block.At(i) == "#" && block.At(i+1) == "!" {
			end = block.After(i + 2)
		} else if n := block[i:].Find(";", "{"); n >= 0 {
			end = block.After(i + n)
		}
		if block.At(end) == ";" {
			end++
		}
		item.whole, item.rest, i = block[start:end], block[i:end], end
		items = append(items, item)
	}
	return items
}

func (item rustItem) isTest() bool {
	return slices.ContainsFunc(item.attributes, func(a source.Code) bool {
		return !a.Is(0, "cfg", "cfg_attr") && a.Find("test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test") >= 0
	})
}

func (item rustItem) isForTests() bool {
	return item.isTest() || item.rest.At(0) == "mod" && item.rest.Is(1, "test", "tests") ||
		slices.ContainsFunc(item.attributes, func(a source.Code) bool {
			return a.At(0) == "cfg" && (a.At(2) == "test" || a.At(4) == "test") && a.At(2) != "not"
		})
}

func readRust(f *source.File) {
	readRustBlock(f, f.Code, rustScope{forTests: f.ForTests})
	f.Product, f.Suppressions = nil, rustSuppressions(f)
	for _, item := range rustItems(f.Code) {
		if !item.isForTests() {
			f.Product = append(f.Product, item.whole...)
		}
	}
}

func readRustBlock(f *source.File, block source.Code, scope rustScope) {
	for _, item := range rustItems(block) {
		rest, inner := item.rest, scope
		if rest.At(1) == "!" && rest.At(0) == "#" {
			scope.marks = slices.Concat(collect.First(scope.marks, source.MaxMarks), rustMarks(rest.Inside(2)))
			continue
		}
		inner.forTests = scope.forTests || item.isForTests()
		for _, attribute := range collect.First(item.attributes, source.MaxMarks) {
			inner.marks = slices.Concat(inner.marks, rustMarks(attribute))
		}
		u := source.Unit{Code: item.whole, ForTests: inner.forTests, Marks: inner.marks}
		u.Body = rest.Inside(rest.LastGroup("{"))
		name, value := rest.Assignment()
		switch keyword := rest.Find("fn", "mod", "impl", "macro_rules"); {
		case name != "":
			u.ShortName, u.Body = name, value
		case rest.At(keyword) == "fn":
			u.ShortName, u.IsTest = rest.At(keyword+1), item.isTest()
		case rest.At(keyword) == "macro_rules":
			u.ShortName = rest.At(keyword + 2)
		case inner.forTests && rest.At(1) == "!" && rest.IsWord(3) && rest.Inside(2).At(1) == ",":
			u.ShortName, u.Body, u.IsTest = rest.At(3), rest.Inside(2)[2:], true // a macro that makes a test
		case rest.At(keyword) == "mod":
			inner.prefix = source.Clip(scope.prefix+rest.At(keyword+1), source.MaxName) + "::"
			fallthrough
		case keyword >= 0 || rest.At(1) == "!":
			readRustBlock(f, u.Body, inner)
		}
		if u.ShortName != "" {
			f.Add(scope.prefix, u.ShortName, u)
		}
	}
}

var rustHoldsOnLinux = regexp.MustCompile(`^(all\(test, )?(test|unix|target_os = "linux"|` +
	`not\((windows|miri|target_(os|arch) = "(windows|macos|wasi|wasm32|riscv\w+|s390x|powerpc\w*|mips\w*|arm)")\))\)?$`)

func rustMarks(attribute source.Code) source.Marks {
	switch {
	case attribute.At(0) == "ignore", attribute.At(0) == "cfg_attr" && attribute.Has("ignore"):
		return source.SkippedBy(attribute, attribute)
	case attribute.At(0) == "should_panic":
		return source.ExpectedToFail(attribute[:1])
	case attribute.At(0) == "cfg" && !rustHoldsOnLinux.MatchString(attribute.Inside(1).Brief()):
		return source.BuiltOnlyWith(attribute.String(), attribute[0].Line)
	}
	return nil
}

// rustSuppressions finds the attributes that allow a lint.
func rustSuppressions(f *source.File) (all []source.Suppression) {
	for i, t := range f.Code {
		if t.Text != "[" || f.Code.At(i-1) != "#" && f.Code.At(i-2) != "#" {
			continue
		}
		attribute := f.Code.Inside(i)
		if attribute.At(0) == "cfg_attr" {
			attribute = attribute.Inside(1)
		}
		level := attribute.Find("allow", "expect")
		for _, lint := range attribute.Inside(level + 1).Split(",") {
			if level >= 0 && lint.At(0) != "reason" {
				all = append(all, source.Suppression{Path: f.Path, Directive: "allow(" + lint.Brief() + ")", Line: t.Line})
			}
		}
	}
	return all
}

// spliceRustTests returns a file's old code with its new tests in place of the old ones.
func spliceRustTests(old, current *source.File) []byte {
	var spliced bytes.Buffer
	done := 0
	for _, item := range collect.Filter(rustItems(old.Code), rustItem.isForTests) {
		spliced.Write(old.Content[done:item.whole[0].Start])
		done = item.whole[len(item.whole)-1].End
	}
	spliced.Write(old.Content[done:])
	for _, item := range collect.Filter(rustItems(current.Code), rustItem.isForTests) {
		spliced.WriteByte('\n')
		spliced.Write(current.Content[item.whole[0].Start:item.whole[len(item.whole)-1].End])
		spliced.WriteByte('\n')
	}
	return spliced.Bytes()
}
