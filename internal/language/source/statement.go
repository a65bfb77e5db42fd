package source

import "colony.example/colony/internal/text/collect"

var (
	// A line that ends with one of these goes on, as does one before a line that starts with one.
	joinsNext     = collect.SetOf(", = := + && || . => == != === !== | & -> ::")
	joinsPrevious = collect.SetOf(". ?. && || ? : + = => -> { else elif except finally catch where")
)

// Statements cuts a block at its semicolons, and at the line ends that stand for them.
func (c Code) Statements() []Code {
	var all []Code
	start, inHeader := 0, false
	cut := func(end, next int) {
		if end > start {
			all = append(all, c[start:end])
		}
		start = next
	}
	for i, t := range c.Outer() {
		if t.NewLine && i > start && !joinsNext[c.At(i-1)] && !joinsPrevious[t.Text] {
			cut(i, i)
		}
		switch {
		case t.Is("if", "for", "switch") && (i == start || c.At(i-1) == "else"):
			inHeader = c.At(i+1) != "(" // Go has semicolons in these
		case t.Text == "{" || i == start:
			inHeader = false
		case t.Text == ";" && !inHeader:
			cut(i, i+1)
		}
	}
	cut(len(c), len(c))
	return all
}

// ChainEnd returns the end of the names, calls and indexes that start at i, as in a.b(c).d.
func (c Code) ChainEnd(i int) int {
	for i++; i < len(c); {
		switch {
		case c.Is(i, ".", "?.", "::") && c.IsWord(i+1):
			i += 2
		case c.Is(i, "(", "[") && !c[i].NewLine, c.At(i) == "!" && c.Is(i+1, "(", "[", "{"):
			if c.At(i) == "!" {
				i++
			}
			i = c.After(i)
		default:
			return i
		}
	}
	return len(c)
}

// callee returns the dotted name that starts at i, and the index after it.
func (c Code) callee(i int) (name string, end int) {
	for end = i + 1; c.Is(end, ".", "::") && c.IsWord(end+1); {
		end += 2
	}
	if c.At(end) == "!" && c.Is(end+1, "(", "[", "{") {
		end++
	}
	return c[i:end].String(), end
}

// LastGroup returns the index of the last outer bracket that is one of the given ones, or -1.
func (c Code) LastGroup(openers ...string) int {
	last := -1
	for i, t := range c.Outer() {
		if t.Span > 0 && t.Is(openers...) {
			last = i
		}
	}
	return last
}

// bare strips the round brackets that enclose all of an expression.
func (c Code) bare() Code {
	for c.At(0) == "(" && c[0].Span == len(c)-1 && c[0].Span > 0 {
		c = c.Inside(0)
	}
	return c
}

// Assignment splits a statement such as "const cases: Case[] = [...]".
func (c Code) Assignment() (name string, value Code) {
	i := 0
	for c.Is(i, "export", "pub", "const", "let", "var", "static", "mut") {
		i++
	}
	if equals := c.Find("=", ":="); c.IsWord(i) && equals > i && (equals == i+1 || c.At(i+1) == ":") {
		return c.At(i), c[equals+1:]
	}
	return "", nil
}

// Values collects the numbers and strings in code, less those that are only for people to read.
func (c Code) Values() collect.Set {
	values := collect.Set{}
	for i := 0; i < len(c); i++ {
		switch t := c[i]; {
		case idioms().MessageCalls[t.Text] && c.At(i-1) == "." && c.At(i+1) == "(":
			i = c.After(i+1) - 1
		case t.Kind == String && c.At(i+1) == "," && c.At(i+2) == "func":
		case t.Kind == Number && c.At(i-1) == "-":
			values["-"+t.Text] = true
		case t.Kind == String || t.Kind == Number:
			values[t.Text] = true
		}
	}
	return values
}
