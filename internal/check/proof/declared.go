package proof

var (
	declaring = setOf("function def fn class struct enum trait type interface const let var static mod macro_rules")
	importing = setOf("import from use extern @")
)

// declarations lists the names that code declares outside function bodies:
// functions and their parameters, types and their members, constants.
func declarations(c code) (names []string) {
	for _, s := range c.statements() {
		if importing[s.at(0)] || s.find("require") >= 0 {
			continue
		}
		isFunction := s.find("def", "fn", "function", "=>") >= 0
		for i, t := range s.outer() {
			startsItem := i == 0 || oneOf(s.at(i-1), ",", "pub", "async", "*", "]")
			switch {
			case t.kind == word && (declaring[s.at(i-1)] || s.at(i+1) == "=" && s.at(i-1) != ":"):
				names = append(names, t.text)
			case t.kind == word && startsItem && (oneOf(s.at(i+1), ":", ",", "?", "") || s.at(i+1) == "(" && oneOf(s.at(s.after(i+1)), "{", ":", ",")):
				names = append(names, t.text)
			case t.text == "(" && isFunction, t.text == "{" && !isFunction && s.at(i-1) != ")":
				names = append(names, declarations(s.inside(i))...)
			case t.text == "{" && s.at(0) == "class":
				names = append(names, declarations(s.inside(i))...)
			}
		}
	}
	return names
}
