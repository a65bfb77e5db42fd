package proof

import (
	"regexp"
	"strings"
)

// A lexer reads JavaScript, TypeScript, Python or Rust. It accepts anything, in linear time.
type lexer struct {
	language language
	src      string
	pos      int
	line     int
	newLine  bool
	unclosed int // up to here, a quote or slash was found to have no partner
	code     code
	comments []comment
}

var (
	operators   = []string{"===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "::", "?.", "+=", ":="}
	stringStart = map[language]*regexp.Regexp{
		javascript: regexp.MustCompile(`^['"]`),
		python:     regexp.MustCompile(`^(?i:[rbfut]{0,2})('''|"""|'|")`),
		rust:       regexp.MustCompile(`^[bc]?(r#{0,32})?"`),
	}
	rustChar    = regexp.MustCompile(`^b?'([^\\']|\\[^u]|\\x..|\\u\{\w{1,6}\})'`)
	beforeRegex = setOf("( [ { , ; : = => ! ? && || == === != !== + return typeof case")
)

func lex(language language, content []byte) (code, []comment) {
	if language == golang {
		return lexGo(content)
	}
	l := lexer{language: language, src: string(content), line: 1, newLine: true}
	if strings.HasPrefix(l.src, "\ufeff") {
		l.pos = len("\ufeff")
	}
	for l.pos < len(l.src) {
		l.next(l.src[l.pos:])
	}
	if language == python {
		return braceBlocks(l.code, l.src), l.comments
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
	case l.language == python && c == '#', l.language != python && strings.HasPrefix(rest, "//"):
		line, _, _ := strings.Cut(rest, "\n")
		l.comment(len(line))
	case l.language != python && strings.HasPrefix(rest, "/*"):
		l.comment(blockCommentSize(rest, l.language == rust))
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
		l.emit(symbol, rest[:size], size)
	}
}

func (l *lexer) advance(size int) {
	l.line += strings.Count(l.src[l.pos:l.pos+size], "\n")
	l.pos += size
}

func (l *lexer) emit(kind tokenKind, text string, size int) {
	l.code = append(l.code, token{kind: kind, text: text, line: l.line, start: l.pos, end: l.pos + size, newLine: l.newLine})
	l.newLine = false
	l.advance(size)
}

func (l *lexer) comment(size int) {
	l.comments = append(l.comments, comment{l.src[l.pos : l.pos+size], l.line})
	l.advance(size)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|' ' && c|' ' <= 'z'
}

func (l *lexer) word(rest string) {
	kind, size := word, 1
	if isDigit(rest[0]) {
		kind = number
	}
	for size < len(rest) && (isWordByte(rest[size]) || kind == number && rest[size] == '.' && size+1 < len(rest) && isDigit(rest[size+1])) {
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
