package testoutput

import "testing"

func TestARunnerThatRanNoTestIsNoticed(t *testing.T) {
	for program, c := range map[string]struct {
		project   files
		ran, none []string
	}{
		"go": {
			files{"go.mod": "module sum\ngo 1.22", "cmd/sum.go": "package sum", "sum_test.go": `package sum
import "testing"
func TestAdds(t *testing.T) {}
func TestSum(t *testing.T) { t.Run("carries", func(*testing.T) {}) }
func TestLater(t *testing.T) { t.Skip() }`},
			[]string{
				"go test -run Adds ./...", "go test -v -run Adds", "go test -json -run Adds ./...", "go test -cover -run Adds .",
				"go version",
			},
			[]string{"go test -run Name ./...", "go test -v -run Name", "go test -json -run Name ./...",
				"go test -v -run Later", "go test ./cmd",
				"go test -v -run Sum/name ./...", "go test -json -run Sum/name ./..."},
		},
		"node": {
			files{"a.test.js": "const { test } = require('node:test'); test('adds', () => {})"},
			[]string{"node --test", "node --test --test-reporter spec"},
			[]string{"mkdir empty; cd empty; node --test"},
		},
		"python3": {
			files{"test_sum.py": "import unittest\nclass Sum(unittest.TestCase):\n    def test_adds(self): pass\n"},
			[]string{"python3 -m unittest -k adds"},
			[]string{"python3 -m unittest -k name"},
		},
		"cargo": {
			files{"Cargo.toml": "[package]\nname = 'sum'\nversion = '0.1.0'\n", "src/lib.rs": "#[test] fn adds() {}"},
			[]string{"cargo test adds"},
			[]string{"cargo test name"},
		},
	} {
		t.Run(program, func(t *testing.T) {
			checkout := bare(t, program, c.project)
			for want, commands := range map[bool][]string{false: c.ran, true: c.none} {
				for _, command := range commands {
					if output := checkout.print(command); RanNoTest(output) != want {
						t.Errorf("%s: RanNoTest is %t for:\n%s", command, !want, output)
					}
				}
			}
		})
	}
}

func TestWhatARunnerSaysInsideGoEventsIsRead(t *testing.T) {
	if !RanNoTest(`{"Action":"output","Package":"sum","Output":"running 0 tests\n"}` + "\n") {
		t.Error("the line went unnoticed")
	}
}
