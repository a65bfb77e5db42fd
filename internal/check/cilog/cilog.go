// Package cilog reduces a GitHub Actions job log to what explains its failure.
package cilog

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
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
	job := newJob(limit)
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
