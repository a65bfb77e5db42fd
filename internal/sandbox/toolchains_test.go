package sandbox

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// An operator's home, in which each program prints a file that it needs.
func TestToolchainsAreShownWithoutTheRestOfTheHome(t *testing.T) {
	home := tempDir(t)
	t.Setenv("HOME", home)
	t.Setenv("RUSTUP_HOME", "")
	t.Setenv("PYENV_ROOT", "")
	at := func(name string) string { return filepath.Join(home, name) }

	for program, needs := range map[string]string{
		"sdk/go1/bin/go":                                "sdk/go1/src/runtime/proc.go",
		".nvm/versions/node/v22/bin/node":               ".nvm/versions/node/v22/lib/node_modules/npm/index.js",
		".pyenv/shims/python":                           ".pyenv/versions/3.13/bin/python",
		".cargo/bin/rustup":                             ".rustup/toolchains/stable/bin/cargo",
		"conda/bin/conda":                               "conda/ssl/cacert.pem",
		"agents/node_modules/@vendor/cli/bin/launch.js": "agents/node_modules/@vendor/cli-linux/binary",
		".local/share/pipx/venvs/poetry/bin/poetry":     ".local/share/pipx/venvs/poetry/pyvenv.cfg",
		".local/share/claude/versions/2":                ".local/share/claude/versions/2",
		".sdkman/candidates/gradle/9/bin/gradle":        ".sdkman/candidates/gradle/9/lib/launcher.jar",
		"maven/bin/mvn":                                 "maven/boot/classworlds.jar",
		".local/bin/uv":                                 ".local/bin/uv",
		".local/share/pnpm/pnpm":                        ".local/share/pnpm/.tools/pnpm/10/index.js",
		"dotfiles/tidy":                                 "dotfiles/tidy",
	} {
		write(t, at(needs), "")
		write(t, at(program), "#!/bin/sh\ncat '"+at(needs)+"' >/dev/null\n")
	}
	write(t, at("sdk/go1/pkg/tool/compile"), "")
	write(t, at("conda/conda-meta/history"), "")
	write(t, at("maven/bin/m2.conf"), "")
	symlink(t, "9", at(".sdkman/candidates/gradle/current"))
	symlink(t, "versions/node/v22", at(".nvm/current"))
	symlink(t, "../@vendor/cli/bin/launch.js", at("agents/node_modules/.bin/codex"))
	symlink(t, at("agents/node_modules/.bin/codex"), at("bin/codex"))
	symlink(t, "../dotfiles/tidy", at("bin/tidy"))
	symlink(t, "../.ssh", at("bin/keys"))
	symlink(t, "../share/pipx/venvs/poetry/bin/poetry", at(".local/bin/poetry"))
	symlink(t, "versions", at(".local/share/claude/current"))
	symlink(t, at(".local/share/claude/current/2"), at(".local/bin/claude"))
	write(t, at("colony/stray"), "#!/bin/sh\n")

	secrets := []string{
		".ssh/id_ed25519", ".netrc", "lib/notes", ".cargo/credentials.toml", ".local/share/keyrings/login", ".nvm/.npmrc",
		".nvm/versions/node/v22/etc/npmrc", "conda/.condarc", "agents/.npmrc", "dotfiles/env", "go/src/private/main.go",
		"colony/data/app.pem", "maven/conf/settings.xml",
		".gradle/gradle.properties", ".local/share/uv/credentials/credentials.toml",
	}
	for _, secret := range secrets {
		write(t, at(secret), "canary")
	}
	var path []string
	for _, dir := range []string{
		"", "colony", "bin", "go/bin", ".local/bin", "sdk/go1/bin",
		".nvm/current/bin", ".pyenv/shims", ".cargo/bin", "conda/bin",
		".sdkman/candidates/gradle/current/bin", "maven/bin", ".local/share/pnpm",
	} {
		path = append(path, at(dir))
	}

	withContainers(t, func(t *testing.T, kind Kind) {
		s := newSandbox(t, Config{
			Kind: kind, Path: strings.Join(append(path, systemPath), ":"), Hide: []string{at("colony/data")},
		})
		box := open(t, s, Spec{})
		expect(t, box, `go; node; python; rustup; conda; codex; poetry; claude; tidy; gradle; mvn; uv; pnpm
			echo "$RUSTUP_HOME"`, at(".rustup"))

		var readable []string
		if kind == None {
			readable = secrets
		}
		expect(t, box, `cd "$DIR"; grep -ls canary $SECRETS || true`, strings.Join(readable, "\n"), "DIR="+home,
			"SECRETS="+strings.Join(secrets, " "))

		if found, err := s.LookPath("codex"); found != at("bin/codex") {
			t.Errorf("LookPath(codex) = %q, %v", found, err)
		}
		if _, err := s.LookPath("stray"); errors.Is(err, exec.ErrNotFound) != (kind != None) {
			t.Errorf("LookPath of a program beside the data folder: %v", err)
		}
	})
}

func TestSecretsInSystemFoldersAreCovered(t *testing.T) {
	const look = `ls /usr/share | grep -x doc | wc -l; head -c1 /usr/bin/env 2>/dev/null | wc -c
		touch /usr/share/new 2>/dev/null || echo sealed`
	expect(t, open(t, newSandbox(t, Config{}), Spec{}), look, "1\n1\nsealed")
	hide := []string{"/usr/share/doc", "/usr/share", "/usr/bin/env", "/usr/absent"}
	expect(t, open(t, newSandbox(t, Config{Hide: hide}), Spec{}), look, "0\n0\nsealed")
	t.Run(string(Container), func(t *testing.T) {
		expect(t, open(t, newSandbox(t, Config{Kind: Container, Hide: hide}), Spec{}), look, "0\n0\nsealed")
	})
}
