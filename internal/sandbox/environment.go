package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const userName = "agent"

// cacheVariables point package managers at their folders in the cache.
var cacheVariables = []struct{ name, folder string }{
	{"XDG_CACHE_HOME", "xdg"}, // also Yarn 1, Poetry, Deno and more
	{"GOMODCACHE", "go-mod"},
	{"GOCACHE", "go-build"},
	{"npm_config_cache", "npm"},
	{"PNPM_HOME", "pnpm"},
	{"YARN_GLOBAL_FOLDER", "yarn"},
	{"COREPACK_HOME", "corepack"},
	{"PIP_CACHE_DIR", "pip"},
	{"UV_CACHE_DIR", "uv"},
	{"UV_PYTHON_INSTALL_DIR", "uv-python"},
	{"CARGO_HOME", "cargo"},
	{"GRADLE_USER_HOME", "gradle"},
	{"MAVEN_USER_HOME", "maven"}, // only the wrapper reads it; see javaOptions
}

var (
	proxyVariables = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
	}
	caVariables = []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS",
		"REQUESTS_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO", "npm_config_cafile",
	}
	systemCABundles = []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	}
)

// environment is built from nothing, so that no variable of Colony's leaks.
func (b *Box) environment(inside folders, command []string) []string {
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	env := append([]string{
		"PATH=" + strings.Join(b.sandbox.tools.path, ":"),
		"HOME=" + inside.home,
		"PWD=" + inside.checkout,
		"TMPDIR=" + inside.tmp,
		"USER=" + userName,
		"LANG=" + locale,
		"CI=true",
		"NO_COLOR=1",
	}, b.sandbox.tools.env...)
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	for _, v := range cacheVariables {
		set(filepath.Join(inside.cache, v.folder), v.name)
	}
	if b.GatewayURL != "" {
		set(b.GatewayURL, proxyVariables...)
		set("localhost,127.0.0.1,::1", "NO_PROXY", "no_proxy")
	}
	if b.sandbox.caBundle != nil {
		set(inside.caBundle, caVariables...)
	}
	env = slices.Concat(env, b.spec.Env, command)
	// Options such as a heap size add to the box's own, or they would cut Java off from the network.
	set(strings.TrimSpace(javaOptions(inside, b.GatewayURL)+" "+valueOf(javaVariable, env)), javaVariable)
	return env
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
