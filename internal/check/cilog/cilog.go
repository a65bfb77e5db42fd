// Package cilog reduces a GitHub Actions job log to what explains its failure.
package cilog

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
)

// A Digest is what a job's log says about why it failed.
type Digest struct {
	// Excerpt has the failed steps, each with its command, its first errors and
	// its end. A log that breaks off with no failure gives its last step.
	Excerpt string
	// Infrastructure is the line that blames the runner or the network. It is
	// empty whenever a test or a compiler could be the cause.
	Infrastructure string
}

// Read digests a log in bounded memory, and copies all of it to plain without
// BOMs, timestamps and colour codes. The excerpt is valid UTF-8 of at most limit bytes.
func Read(log io.Reader, plain io.Writer, limit int) (Digest, error) {
	job := job{limit: max(limit, 0), step: newStep("")}
	out := bufio.NewWriterSize(plain, maxPiece)
	pieces := bufio.NewScanner(log)
	pieces.Buffer(make([]byte, 2*maxPiece), 2*maxPiece)
	pieces.Split(splitPieces)
	startsLine := true
	for pieces.Scan() {
		piece := clean(pieces.Bytes(), startsLine)
		if _, err := out.Write(piece); err != nil {
			break // Flush repeats the error
		}
		startsLine = bytes.HasSuffix(piece, []byte("\n"))
		job.read(bytes.TrimRight(piece, "\r\n"))
	}
	if err := cmp.Or(pieces.Err(), out.Flush()); err != nil {
		return Digest{}, fmt.Errorf("copying the job log: %w", err)
	}
	return job.digest(), nil
}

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
