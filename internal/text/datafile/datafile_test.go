package datafile

import (
	"regexp"
	"testing"
)

type table struct{ Pattern *regexp.Regexp }

func TestAWrappedPatternIsJoined(t *testing.T) {
	if got := Lazy[table]("Pattern = '''^(a |\\\n  \\d)$'''")().Pattern.String(); got != `^(a |\d)$` {
		t.Errorf("the pattern is %s", got)
	}
}

func TestAMistakePanics(t *testing.T) {
	for _, text := range []string{"Patern = 'a'", "Pattern = '(a'", "Pattern = 'a"} {
		t.Run(text, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it was accepted")
				}
			}()
			Decode(text, new(table))
		})
	}
}
