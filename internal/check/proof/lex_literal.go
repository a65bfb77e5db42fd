package proof

import "strings"

// literal reads a string, a character or a regular expression, if one starts here.
func (l *lexer) literal(rest string) bool {
	if l.language == javascript && rest[0] == '`' {
		size := templateSize(rest)
		l.emit(text, `"`+strings.TrimSuffix(rest[1:size], "`")+`"`, size)
		return true
	}
	if l.language == javascript && rest[0] == '/' {
		return (len(l.code) == 0 || beforeRegex[l.code.at(len(l.code)-1)]) && l.delimited(rest, "/", "/")
	}
	start := rest[:min(len(rest), 40)]
	if !strings.ContainsAny(start[:min(len(start), 3)], `'"#`) {
		return false
	}
	if char := rustChar.FindString(start); l.language == rust && char != "" {
		l.emit(text, `"`+strings.Trim(char, "'")+`"`, len(char))
		return true
	}
	opening := stringStart[l.language].FindString(start)
	closing := strings.TrimLeft(opening, "rbfutcRBFUT#") + strings.Repeat("#", strings.Count(opening, "#"))
	return opening != "" && l.delimited(rest, opening, closing)
}

// delimited reads up to the closing delimiter. Where that must be on the same
// line and is not, as with an apostrophe in JSX, this was no literal.
func (l *lexer) delimited(rest, opening, closing string) bool {
	oneLine := l.language != rust && len(closing) == 1
	escapes := l.language != rust || !strings.Contains(opening, "r")
	if oneLine && l.pos < l.unclosed {
		return false
	}
	i, inClass := len(opening), false
	for ; i < len(rest) && (!oneLine || rest[i] != '\n'); i++ {
		switch {
		case escapes && rest[i] == '\\':
			i++
		case closing == "/" && (rest[i] == '[' || rest[i] == ']'):
			inClass = rest[i] == '['
		case !inClass && strings.HasPrefix(rest[i:], closing):
			l.emit(text, `"`+unescapeQuotes.Replace(rest[len(opening):i])+`"`, i+len(closing))
			return true
		}
	}
	if oneLine {
		l.unclosed = l.pos + i
		return false
	}
	l.emit(text, `""`, len(rest))
	return true
}

var unescapeQuotes = strings.NewReplacer(`\"`, `"`, `\'`, `'`)

// templateSize measures a template literal, with the templates in its placeholders.
func templateSize(rest string) int {
	open := []byte{'`'}
	for i := 1; i < len(rest); i++ {
		inText := open[len(open)-1] == '`'
		switch c := rest[i]; {
		case c == '\\':
			i++
		case inText && c == '`', !inText && c == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1
			}
		case inText && c == '{' && rest[i-1] == '$' && rest[i-2] != '\\', !inText && (c == '{' || c == '`'):
			open = append(open, c)
		}
	}
	return len(rest)
}

var pythonBlocks = setOf("def class if elif else for while try except finally with async match case")

// braceBlocks puts braces round Python's indented blocks, and drops docstrings.
func braceBlocks(tokens code, src string) (c code) {
	var open []int // the indents of the lines that opened blocks
	closeTo := func(indent int) {
		for len(open) > 0 && open[len(open)-1] >= indent {
			c, open = append(c, token{text: "}", line: c[len(c)-1].line}), open[:len(open)-1]
		}
	}
	depth, indent, opensBlock := 0, 0, false
	for i, t := range tokens {
		if t.newLine && depth == 0 {
			indent, opensBlock = t.start-strings.LastIndexByte(src[:t.start], '\n'), pythonBlocks[t.text]
			closeTo(indent)
			if t.kind == text && (i+1 == len(tokens) || tokens[i+1].newLine) {
				continue
			}
		}
		switch {
		case oneOf(t.text, "(", "[", "{"):
			depth++
		case oneOf(t.text, ")", "]", "}"):
			depth = max(depth-1, 0)
		case t.text == ":" && depth == 0 && opensBlock:
			t.text, open, opensBlock = "{", append(open, indent), false
		}
		c = append(c, t)
	}
	closeTo(0)
	return c
}
