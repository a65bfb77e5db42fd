package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

func TestThisMachinesToolsWork(t *testing.T) {
	box := open(t, newSandbox(t, Config{Path: os.Getenv("PATH")}), Spec{})
	for program, script := range map[string]string{
		"go":      `echo 'package ok' >ok.go; go build ok.go; go list runtime >/dev/null; go list -f '{{.Name}}' ok.go`,
		"node":    `node -e 'require("os").userInfo(); console.log("ok")'`,
		"npm":     `echo '{"scripts": {"test": "echo ok"}}' >package.json; npm --silent test`,
		"python3": `python3 -c 'import ssl, multiprocessing as m; m.Lock(); print("ok")'`,
		"cargo": `cargo -q new --vcs none hello; echo 'fn main() { println!("ok") }' >hello/src/main.rs
			cd hello; cargo -q run`,
		"make": `printf 'all:\n\t@echo ok\n' >Makefile; make`,
		"git": `git init -qb main; git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m ok
			git log --format=%s`,
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			expect(t, box, script, "ok")
		})
	}
}

func TestAgentCLIsStart(t *testing.T) {
	bin := testenv.NodeModule(t, ".bin")
	node := filepath.Dir(testenv.Program(t, "node"))
	links := tempDir(t)
	for _, cli := range []string{"claude", "codex"} {
		symlink(t, testenv.NodeModule(t, ".bin/"+cli), filepath.Join(links, cli))
	}
	for name, dir := range map[string]string{"npm's bin": bin, "only links": links} {
		t.Run(name, func(t *testing.T) {
			box := open(t, newSandbox(t, Config{Path: dir + ":" + node + ":" + systemPath}), Spec{})
			code, output := try(t, box, "claude --version; codex --version")
			if code != 0 || !strings.Contains(output, "Claude Code") || !strings.Contains(output, "codex") {
				t.Errorf("exited %d with %q", code, output)
			}
		})
	}
}
