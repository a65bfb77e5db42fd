// Package datafile reads the tables of words and patterns that are embedded beside the code.
//
// They are TOML, whose keys are the names of Go fields. As in a shell, a backslash at the end of a line
// continues it, so that a long pattern can be wrapped.
package datafile

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

var continuation = regexp.MustCompile(`\\\r?\n *`)

// Decode panics at any mistake, since the file is part of the program.
func Decode(text string, target any) {
	decoder := toml.NewDecoder(strings.NewReader(continuation.ReplaceAllString(text, "")))
	if err := decoder.DisallowUnknownFields().Decode(target); err != nil {
		panic(err)
	}
}

// Lazy decodes on first use, which keeps start-up quick.
func Lazy[T any](text string) func() T {
	return sync.OnceValue(func() (table T) {
		Decode(text, &table)
		return table
	})
}
