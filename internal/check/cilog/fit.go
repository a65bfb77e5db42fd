package cilog

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/text/excerpt"
)

var anyError = regexp.MustCompile(`(?i)\b(error|fatal|failed)\b`)

// fit renders a step in at most size bytes.
func (f failedStep) fit(size int) string {
	var command string
	if f.command != "" {
		command = head("$ "+f.command, max(size/5, size-len(f.output)-1)) + "\n"
	}
	return head(command+shorten(f.output, size-len(command)), size)
}

// shorten cuts an excerpt down to its first error and its end.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	first := firstError(text)
	cause := tail(text[:first], size/5)
	start := first - len(cause)
	cause += head(text[first:], size*3/4-len(cause))
	rest := text[start+len(cause):]
	if start > 0 {
		cause = excerpt.Gap + "\n" + cause
	}
	if len(cause)+len(rest) <= size {
		return cause + rest
	}
	cause += "\n" + excerpt.Gap + "\n"
	return cause + tail(rest, size-len(cause))
}

// firstError returns the offset of the line that best explains a failure.
func firstError(text string) int {
	for _, matches := range []func(string) bool{isCodeFailure, anyError.MatchString} {
		offset := 0
		for line := range strings.Lines(text) {
			if matches(line) {
				return offset
			}
			offset += len(line)
		}
	}
	return 0
}

// head returns valid UTF-8 from the start of text: whole lines, unless that wastes much of size.
func head(text string, size int) string {
	if size = max(size, 0); len(text) > size {
		text = text[:size]
		if end := strings.LastIndexByte(text, '\n'); end > size/2 {
			text = text[:end]
		}
	}
	return strings.ToValidUTF8(text, "")
}

// tail returns the last whole lines that fit in size.
func tail(text string, size int) string {
	if size = max(size, 0); len(text) > size {
		_, text, _ = strings.Cut(text[len(text)-size-1:], "\n")
	}
	return text
}
