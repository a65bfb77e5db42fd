package proof

import (
	"bytes"
	"regexp"
	"slices"
)

// A rustScope is a file, or a module in it.
type rustScope struct {
	prefix   string
	forTests bool
	marks    []mark
}

// A rustItem is a function, a module or the like.
type rustItem struct {
	whole      code
	attributes []code // without their #[ ]
	rest       code
}

func rustItems(block code) (items []rustItem) {
	for i := 0; i < len(block); {
		start := i
		var item rustItem
		for block.at(i) == "#" && block.at(i+1) == "[" {
			item.attributes, i = append(item.attributes, block.inside(i+1)), block.after(i+1)
		}
		end := len(block)
		if block.at(i) == "#" && block.at(i+1) == "!" {
			end = block.after(i + 2)
		} else if n := block[i:].find(";", "{"); n >= 0 {
			end = block.after(i + n)
		}
		if block.at(end) == ";" {
			end++
		}
		item.whole, item.rest, i = block[start:end], block[i:end], end
		items = append(items, item)
	}
	return items
}

func (item rustItem) isTest() bool {
	return slices.ContainsFunc(item.attributes, func(a code) bool {
		return !oneOf(a.at(0), "cfg", "cfg_attr") && a.find("test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test") >= 0
	})
}

func (item rustItem) isForTests() bool {
	return item.isTest() || item.rest.at(0) == "mod" && oneOf(item.rest.at(1), "test", "tests") ||
		slices.ContainsFunc(item.attributes, func(a code) bool { return a.at(0) == "cfg" && oneOf("test", a.at(2), a.at(4)) && a.at(2) != "not" })
}

func (s *source) readRust(block code, scope rustScope) {
	for _, item := range rustItems(block) {
		rest, inner := item.rest, scope
		if rest.at(1) == "!" && rest.at(0) == "#" {
			scope.marks = slices.Concat(scope.marks[:min(len(scope.marks), maxMarks)], rustMarks(rest.inside(2)))
			continue
		}
		inner.forTests = scope.forTests || item.isForTests()
		for _, attribute := range item.attributes[:min(len(item.attributes), maxMarks)] {
			inner.marks = slices.Concat(inner.marks, rustMarks(attribute))
		}
		u := unit{code: item.whole, body: rest.inside(rest.lastGroup("{")), forTests: inner.forTests, marks: inner.marks}
		name, value := rest.assignment()
		switch keyword := rest.find("fn", "mod", "impl", "macro_rules"); {
		case name != "":
			u.leaf, u.body = name, value
		case rest.at(keyword) == "fn":
			u.leaf, u.isTest = rest.at(keyword+1), item.isTest()
		case rest.at(keyword) == "macro_rules":
			u.leaf = rest.at(keyword + 2)
		case inner.forTests && rest.at(1) == "!" && rest.isWord(3) && rest.inside(2).at(1) == ",":
			u.leaf, u.body, u.isTest = rest.at(3), rest.inside(2)[2:], true // a macro that makes a test
		case rest.at(keyword) == "mod":
			inner.prefix = clip(scope.prefix+rest.at(keyword+1), maxSubject) + "::"
			fallthrough
		case keyword >= 0 || rest.at(1) == "!":
			s.readRust(u.body, inner)
		}
		if u.name = scope.prefix + u.leaf; u.leaf != "" {
			s.add(u)
		}
	}
}

var holdsHere = regexp.MustCompile(`^(all\(test, )?(test|unix|target_os = "linux"|not\((windows|miri|target_(os|arch) = "(windows|macos|wasi|wasm32|riscv\w+|s390x|powerpc\w*|mips\w*|arm)")\))\)?$`)

func rustMarks(attribute code) []mark {
	switch {
	case attribute.at(0) == "ignore", attribute.at(0) == "cfg_attr" && attribute.has("ignore"):
		return skippedBy(attribute, attribute)
	case attribute.at(0) == "should_panic":
		return []mark{expectedToFail(attribute[:1])}
	case attribute.at(0) == "cfg" && !holdsHere.MatchString(attribute.inside(1).brief()):
		return []mark{{testHidden, "is now built only with " + quote(attribute.String()), attribute[0].line}}
	}
	return nil
}

// rustProduct is a file's code without its tests.
func rustProduct(c code) (product code) {
	for _, item := range rustItems(c) {
		if !item.isForTests() {
			product = append(product, item.whole...)
		}
	}
	return product
}

// spliceTests returns a file's old code with its new tests in place of the old ones.
func spliceTests(f file) []byte {
	var spliced bytes.Buffer
	done := 0
	for _, item := range only(rustItems(f.old.code), rustItem.isForTests) {
		spliced.Write(f.Old[done:item.whole[0].start])
		done = item.whole[len(item.whole)-1].end
	}
	spliced.Write(f.Old[done:])
	for _, item := range only(rustItems(f.new.code), rustItem.isForTests) {
		spliced.WriteByte('\n')
		spliced.Write(f.New[item.whole[0].start:item.whole[len(item.whole)-1].end])
		spliced.WriteByte('\n')
	}
	return spliced.Bytes()
}
