package sandbox

import (
	"slices"
	"testing"
)

func TestEachPieceOfAdviceIsThere(t *testing.T) {
	a := advice()
	if slices.Contains([]string{a.InstallBubblewrap, a.AsUser, a.AsRoot, a.InstallEngine, a.EngineAccess}, "") {
		t.Errorf("one is missing from %+v", a)
	}
}
