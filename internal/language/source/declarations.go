package source

import (
	"colony.example/colony/internal/text/collect"
)

var (
	declaring = collect.SetOf("function def fn class struct enum trait type interface " +
		"const let var static mod macro_rules")
	importing = collect.SetOf("import from use extern @")
)

// declarations lists the names that code declares outside function bodies:
// functions and their parameters, types and their members, constants.
func declarations(c Code) (names []string) {
	for _, s := range c.Statements() {
		if importing[s.At(0)] || s.Find("require") >= 0 {
			continue
		}
		isFunction := s.Find("def", "fn", "function", "=>") >= 0
		for i, t := range s.Outer() {
			startsItem := i == 0 || s.Is(i-1, ",", "pub", "async", "*", "]")
			switch {
			case t.Kind == Word && (declaring[s.At(i-1)] || s.At(i+1) == "=" && s.At(i-1) != ":"):
				names = append(names, t.Text)
			case t.Kind == Word && startsItem &&
				(s.Is(i+1, ":", ",", "?", "") || s.At(i+1) == "(" && s.Is(s.After(i+1), "{", ":", ",")):
				names = append(names, t.Text)
			case t.Text == "(" && isFunction, t.Text == "{" && !isFunction && s.At(i-1) != ")":
				names = append(names, declarations(s.Inside(i))...)
			case t.Text == "{" && s.At(0) == "class":
				names = append(names, declarations(s.Inside(i))...)
			}
		}
	}
	return names
}
