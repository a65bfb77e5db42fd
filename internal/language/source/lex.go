package source

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Syntax says how a language writes its comments and literals.
type Syntax struct {
	LineComment                   string
	BlockComments, NestedComments bool
	Quote                         *regexp.Regexp // opens a string
	Character                     *regexp.Regexp // a whole character literal, if the language has them
	MultilineStrings              bool           // and raw ones, which have an r before the quote
	Templates, Regexps            bool           // in backticks, and in slashes
}

// A lexer accepts anything, in linear time.
type lexer struct {
	Syntax
	src      string
	pos      int
	line     int
	newLine  bool
	unclosed int // up to here, a quote or slash was found to have no partner
	code     Code
	comments []Comment
}

var (
	operators   = []string{"===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "::", "?.", "+=", ":="}
	beforeRegex = collect.SetOf("( [ { , ; : = => ! ? && || == === != !== + return typeof case")
)

// Lex cuts source into tokens and comments.
func (s Syntax) Lex(content []byte) (Code, []Comment) {
	l := lexer{Syntax: s, src: string(content), line: 1, newLine: true}
	if strings.HasPrefix(l.src, "\ufeff") {
		l.pos = len("\ufeff")
	}
	for l.pos < len(l.src) {
		l.next(l.src[l.pos:])
	}
	return l.code, l.comments
}

func (l *lexer) next(rest string) {
	switch c := rest[0]; {
	case c <= ' ':
		l.newLine = l.newLine || c == '\n'
		l.advance(1)
	case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
		l.advance(strings.IndexByte(rest, '\n') + 1)
	case strings.HasPrefix(rest, l.LineComment):
		line, _, _ := strings.Cut(rest, "\n")
		l.comment(len(line))
	case l.BlockComments && strings.HasPrefix(rest, "/*"):
		l.comment(blockCommentSize(rest, l.NestedComments))
	case l.literal(rest):
	case isWordByte(c):
		l.word(rest)
	default:
		size := 1
		for _, operator := range operators {
			if strings.HasPrefix(rest, operator) {
				size = len(operator)
				break
			}
		}
		l.emit(Symbol, rest[:size], size)
	}
}

func (l *lexer) advance(size int) {
	l.line += strings.Count(l.src[l.pos:l.pos+size], "\n")
	l.pos += size
}

func (l *lexer) emit(kind TokenKind, text string, size int) {
	l.code = append(l.code, Token{
		Kind: kind, Text: text, Line: l.line, Start: l.pos, End: l.pos + size, NewLine: l.newLine,
	})
	l.newLine = false
	l.advance(size)
}

func (l *lexer) comment(size int) {
	l.comments = append(l.comments, Comment{l.src[l.pos : l.pos+size], l.line})
	l.advance(size)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|' ' && c|' ' <= 'z'
}

func (l *lexer) word(rest string) {
	kind, size := Word, 1
	if isDigit(rest[0]) {
		kind = Number
	}
	isPoint := func(i int) bool { return kind == Number && rest[i] == '.' && i+1 < len(rest) && isDigit(rest[i+1]) }
	for size < len(rest) && (isWordByte(rest[size]) || isPoint(size)) {
		size++
	}
	l.emit(kind, rest[:size], size)
}

func blockCommentSize(rest string, nests bool) int {
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		if rest[i:i+2] == "*/" {
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		} else if nests && rest[i:i+2] == "/*" {
			depth, i = depth+1, i+1
		}
	}
	return len(rest)
}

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
