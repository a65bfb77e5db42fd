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
