package local

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyASpecsOwnWordMarksItDone(t *testing.T) {
	for text, want := range map[string]bool{
		"Status: done":                         true,
		"**Status:** ✅ Complete.":              true,
		"## Status\r\n\r\nDone":                true,
		"Status: not done":                     false,
		"```yaml\nstatus: done\n```":           false,
		"It returns:\n\n    status: completed": false,
		"{\n  \"status\": \"completed\"\n}":    false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a.md"), []byte("# Export\n\n"+text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if specs, err := (Checkout{Dir: dir}).ReadSpecs(dir); err != nil || specs[0].Marked != want {
			t.Errorf("%q gives %+v, %v", text, specs, err)
		}
	}
}
