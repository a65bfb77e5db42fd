package cilog

import (
	"bytes"
	"regexp"
)

const (
	maxPiece  = 64 << 10
	maxEscape = 512
	escape    = 0x1b
)

var (
	bom = []byte("\uFEFF")
	// terminalCode matches colours and cursor moves, titles and links, and the short escapes.
	terminalCode = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*\a?|[ -/]*[0-~])?`)
)

// splitPieces yields lines with their endings, and a very long line in pieces
// that cut through no BOM or colour code.
func splitPieces(data []byte, atEOF bool) (int, []byte, error) {
	size := bytes.IndexByte(data, '\n') + 1
	switch {
	case size > 0:
	case len(data) >= maxPiece:
		size = len(data)
		from := size - maxEscape
		if i := max(bytes.LastIndexByte(data[from:], escape), bytes.LastIndexByte(data[from:], bom[0])); i >= 0 {
			size = from + i
		}
	case atEOF && len(data) > 0:
		size = len(data)
	default:
		return 0, nil, nil
	}
	return size, data[:size], nil
}

func clean(piece []byte, startsLine bool) []byte {
	if bytes.Contains(piece, bom) {
		piece = bytes.ReplaceAll(piece, bom, nil)
	}
	if startsLine {
		piece = trimTimestamp(piece)
	}
	if bytes.IndexByte(piece, escape) >= 0 {
		piece = terminalCode.ReplaceAllLiteral(piece, nil)
	}
	return piece
}

// trimTimestamp goes by the punctuation alone, because it runs millions of times.
func trimTimestamp(line []byte) []byte {
	const seconds, longest = len("2006-01-02T15:04:05"), len("2006-01-02T15:04:05.999999999Z")
	if len(line) <= seconds || line[4] != '-' || line[7] != '-' || line[10] != 'T' || line[13] != ':' || line[16] != ':' {
		return line
	}
	zone := bytes.IndexByte(line[:min(len(line), longest)], 'Z')
	if zone < seconds {
		return line
	}
	return bytes.TrimPrefix(line[zone+1:], []byte(" "))
}
