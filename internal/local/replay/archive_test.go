package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAReleasedResultOpensWhole(t *testing.T) {
	dir := t.TempDir()
	stored, err := os.ReadFile("../../../testdata/formats/backtest1.json")
	var want bytes.Buffer
	err = errors.Join(err, json.Compact(&want, stored), os.Mkdir(filepath.Join(dir, "results"), 0o700),
		os.WriteFile(filepath.Join(dir, "results/1.json"), stored, 0o600))
	results, failed := Archive(dir).Results()
	if err = errors.Join(err, failed); err != nil || len(results) != 1 {
		t.Fatal(len(results), err)
	}
	if got, err := json.Marshal(results[0]); err != nil || string(got) != want.String() {
		t.Errorf("it became\n%s\nfrom\n%s\n%v", got, &want, err)
	}
}
