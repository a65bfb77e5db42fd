package source

import (
	"strings"
)

// literal reads a string, a character or a regular expression, if one starts here.
func (l *lexer) literal(rest string) bool {
	if l.Templates && rest[0] == '`' {
		size := templateSize(rest)
		l.emit(String, `"`+strings.TrimSuffix(rest[1:size], "`")+`"`, size)
		return true
	}
	if l.Regexps && rest[0] == '/' {
		return (len(l.code) == 0 || beforeRegex[l.code.At(len(l.code)-1)]) && l.delimited(rest, "/", "/")
	}
	start := rest[:min(len(rest), 40)]
	if !strings.ContainsAny(start[:min(len(start), 3)], `'"#`) {
		return false
	}
	if l.Character != nil && l.Character.MatchString(start) {
		char := l.Character.FindString(start)
		l.emit(String, `"`+strings.Trim(char, "'")+`"`, len(char))
		return true
	}
	opening := l.Quote.FindString(start)
	closing := strings.TrimLeft(opening, "rbfutcRBFUT#") + strings.Repeat("#", strings.Count(opening, "#"))
	return opening != "" && l.delimited(rest, opening, closing)
}

// delimited reads up to the closing delimiter. Where that must be on the same
// line and is not, as with an apostrophe in JSX, this was no literal.
func (l *lexer) delimited(rest, opening, closing string) bool {
	oneLine := !l.MultilineStrings && len(closing) == 1
	escapes := !l.MultilineStrings || !strings.Contains(opening, "r")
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
			l.emit(String, `"`+unescapeQuotes.Replace(rest[len(opening):i])+`"`, i+len(closing))
			return true
		}
	}
	if oneLine {
		l.unclosed = l.pos + i
		return false
	}
	l.emit(String, `""`, len(rest))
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
