// Package datafile reads the tables and templates that are embedded beside the code.
//
// The tables are TOML, whose keys are the names of Go fields. As in a shell, a backslash at the end of a line
// continues it, so that a long pattern can be wrapped.
package datafile

import (
	"regexp"
	"strings"
	"sync"
	"text/template"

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

// Templates parses on first use, and renders a named part as lines. In the file each line starts with its line break,
// and in the result it ends with it. A part that is not defined is empty.
func Templates(text string, functions template.FuncMap) func(name string, data any) string {
	parsed := sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(functions).Parse(text))
	})
	return func(name string, data any) string {
		var out strings.Builder
		if part := parsed().Lookup(name); part != nil {
			if err := part.Execute(&out, data); err != nil {
				panic(err)
			}
		}
		return strings.TrimPrefix(out.String()+"\n", "\n")
	}
}
