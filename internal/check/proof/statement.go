package proof

var (
	// A line that ends with one of these goes on, as does one before a line that starts with one.
	joinsNext     = setOf(", = := + && || . => == != === !== | & -> ::")
	joinsPrevious = setOf(". ?. && || ? : + = => -> { else elif except finally catch where")
)

// statements cuts a block at its semicolons, and at the line ends that stand for them.
func (c code) statements() []code {
	var all []code
	start, inHeader := 0, false
	cut := func(end, next int) {
		if end > start {
			all = append(all, c[start:end])
		}
		start = next
	}
	for i, t := range c.outer() {
		if t.newLine && i > start && !joinsNext[c.at(i-1)] && !joinsPrevious[t.text] {
			cut(i, i)
		}
		switch {
		case oneOf(t.text, "if", "for", "switch") && (i == start || c.at(i-1) == "else"):
			inHeader = c.at(i+1) != "(" // Go has semicolons in these
		case t.text == "{" || i == start:
			inHeader = false
		case t.text == ";" && !inHeader:
			cut(i, i+1)
		}
	}
	cut(len(c), len(c))
	return all
}

// chain returns the end of the names, calls and indexes that start at i, as in a.b(c).d.
func (c code) chain(i int) int {
	for i++; i < len(c); {
		switch {
		case oneOf(c.at(i), ".", "?.", "::") && c.isWord(i+1):
			i += 2
		case oneOf(c.at(i), "(", "[") && !c[i].newLine, c.at(i) == "!" && oneOf(c.at(i+1), "(", "[", "{"):
			if c.at(i) == "!" {
				i++
			}
			i = c.after(i)
		default:
			return i
		}
	}
	return len(c)
}

// callee returns the dotted name that starts at i, and the index after it.
func (c code) callee(i int) (name string, end int) {
	for end = i + 1; oneOf(c.at(end), ".", "::") && c.isWord(end+1); {
		end += 2
	}
	if c.at(end) == "!" && oneOf(c.at(end+1), "(", "[", "{") {
		end++
	}
	return c[i:end].String(), end
}

// lastGroup returns the index of the last outer bracket that is one of the given ones, or -1.
func (c code) lastGroup(openers ...string) int {
	last := -1
	for i, t := range c.outer() {
		if t.span > 0 && oneOf(t.text, openers...) {
			last = i
		}
	}
	return last
}

// bare strips the round brackets that enclose all of an expression.
func (c code) bare() code {
	for c.at(0) == "(" && c[0].span == len(c)-1 && c[0].span > 0 {
		c = c.inside(0)
	}
	return c
}

// assignment splits a statement such as "const cases: Case[] = [...]".
func (c code) assignment() (name string, value code) {
	i := 0
	for oneOf(c.at(i), "export", "pub", "const", "let", "var", "static", "mut") {
		i++
	}
	if equals := c.find("=", ":="); c.isWord(i) && equals > i && (equals == i+1 || c.at(i+1) == ":") {
		return c.at(i), c[equals+1:]
	}
	return "", nil
}

var messageCalls = setOf("Error Errorf Fatal Fatalf Log Logf Skip Skipf fail")

// values collects the numbers and strings in code, less those that are only for people to read.
func (c code) values() set {
	values := set{}
	for i := 0; i < len(c); i++ {
		switch t := c[i]; {
		case messageCalls[t.text] && c.at(i-1) == "." && c.at(i+1) == "(":
			i = c.after(i+1) - 1
		case t.kind == text && c.at(i+1) == "," && c.at(i+2) == "func":
		case t.kind == number && c.at(i-1) == "-":
			values["-"+t.text] = true
		case t.kind == text || t.kind == number:
			values[t.text] = true
		}
	}
	return values
}
