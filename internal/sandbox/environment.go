package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/text/collect"
)

const (
	userName = "agent"
	// defaultPath is what engines give an image that sets none.
	defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// ToolsFolder is where in a checkout package managers install programs. They last as long as the rest of what setup
// made, and no tool takes them for the project's files.
const ToolsFolder = ".git/tools"

// CredentialNames is the variable that lists those in which setup has credentials, so that a part can do without.
const CredentialNames = "COLONY_CREDENTIALS"

var systemCABundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

// environment is built from nothing, so that no variable of Colony's leaks.
func (b *Box) environment(inside folders, command Command) []string {
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	env := slices.Concat(
		[]string{"LANG=" + locale, "CI=true"},
		b.toolVariables(), b.spec.ToolEnv,
		[]string{"HOME=" + inside.home, "PWD=" + inside.checkout, "TMPDIR=" + inside.tmp, "USER=" + userName},
	)
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	tools := filepath.Join(inside.checkout, ToolsFolder)
	if !command.Own {
		set(strings.Join(slices.Concat([]string{tools + "/bin"}, b.spec.Path, []string{valueOf("PATH", env)}), ":"), "PATH")
	}
	for _, l := range language.All() {
		for _, prefix := range l.Prefixes {
			name, folder, _ := strings.Cut(prefix, "/")
			set(filepath.Join(tools, folder), name)
		}
		for _, c := range l.Caches {
			set(filepath.Join(inside.cache, c.Folder), c.Variable)
		}
		if b.GatewayURL != "" {
			set(b.GatewayURL, l.ProxyVariables...)
		}
		if b.sandbox.caBundle != nil {
			set(inside.caBundle, l.CAVariables...)
		}
	}
	if b.GatewayURL != "" {
		set("localhost,127.0.0.1,::1,[::1],0.0.0.0,::,[::],127.0.0.0/8,.localhost,"+hostName, "NO_PROXY", "no_proxy")
	}
	env = slices.Concat(env, b.spec.Env, command.Env)
	for _, l := range language.All() {
		if l.Options != nil { // the user's, such as a heap size, add to the box's, which lead to the network
			options := l.Options(inside.home, inside.cache, b.GatewayURL) + " " + valueOf(l.OptionsVariable, env)
			set(strings.TrimSpace(options), l.OptionsVariable)
		}
	}
	return env
}

// Variables names those that every command gets.
func (b *Box) Variables() (names []string) {
	for _, variable := range b.environment(b.sandbox.backend.inside(b.folders("")), Command{}) {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return collect.Unique(names)
}

// toolVariables lead to the toolchains, which are the host's or an image's.
func (b *Box) toolVariables() []string {
	if tools := b.sandbox.tools; b.spec.Image == "" {
		return append([]string{"PATH=" + strings.Join(tools.path, ":")}, tools.env...)
	}
	env := slices.DeleteFunc(slices.Clone(b.image.Config.Env), func(v string) bool { return strings.Index(v, "=") < 1 })
	return append(env, "PATH="+cmp.Or(valueOf("PATH", env), defaultPath)+":"+launcherPath)
}

// valueOf returns the last value that env gives a variable.
func valueOf(name string, env []string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// CABundle joins the system's certificates and the extra ones, because most
// tools take one file in place of their own.
func CABundle(extra []byte) []byte {
	if len(extra) == 0 {
		return nil
	}
	for _, path := range systemCABundles {
		if system, err := os.ReadFile(path); err == nil {
			return slices.Concat(system, []byte("\n"), extra)
		}
	}
	return extra
}
