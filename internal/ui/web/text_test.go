package web

import (
	"slices"
	"testing"
)

func TestOnlySingleBackticksOnOneLineMakeCode(t *testing.T) {
	for text, want := range map[string][]piece{
		"a `b` c `d`":            {{"a ", "b"}, {" c ", "d"}, {}},
		"it`s\nnot` code":        {{Plain: "it`s\nnot` code"}},
		"```go\nx\n``` and\n`y`": {{"```go\nx\n``` and\n", "y"}, {}},
	} {
		if got := pieces(text); !slices.Equal(got, want) {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestSigningInLeadsToNoOtherSite(t *testing.T) {
	for wanted, want := range map[string]string{"/runs?group=ended": "/runs?group=ended", "": "/", "https://a.test": "/",
		"//a.test": "/", `/\a.test`: "/", "/\t/a.test": "/"} {
		if got := localPath(wanted); got != want {
			t.Errorf("%q leads to %q, want %q", wanted, got, want)
		}
	}
}
