package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// environment reads settings, and collects what is wrong with them so that all of it is reported at once.
type environment struct {
	getenv   func(string) string
	config   Config
	problems []error
}

// FromEnvironment reads the settings of `colony serve`.
func FromEnvironment(getenv func(string) string) (Config, error) {
	e := &environment{getenv: getenv, config: Defaults()}
	e.readServer()
	e.readGitHub()
	e.readSlack()
	e.readMachine()
	e.readGrants()
	return e.config, errors.Join(e.problems...)
}

// MachineFromEnvironment reads all but what only a server needs: its address, the App and Slack.
func MachineFromEnvironment(getenv func(string) string) (Config, error) {
	e := &environment{getenv: getenv, config: Defaults()}
	e.readStorage()
	e.readSite()
	e.readMachine()
	return e.config, errors.Join(e.problems...)
}

func (e *environment) readServer() {
	c := &e.config
	e.readStorage()
	parse(e, "COLONY_LISTEN", &c.Listen, listenAddress)
	parse(e, "COLONY_PUBLIC_URL", &c.PublicURL, publicAddress)
	c.MetricsToken = e.secret("COLONY_METRICS_TOKEN")
	c.Owners = e.list("COLONY_ALLOWED_OWNERS")
	parse(e, "COLONY_ROLE", &c.Role, oneOf(Both, Webhooks, Workers))
	if c.Role != Both && !e.isSet("COLONY_DATABASE_URL") {
		e.reject("COLONY_ROLE", "servers can share work only through PostgreSQL; set COLONY_DATABASE_URL")
	}
	if e.text("COLONY_WARM_DAYS") == "0" {
		c.WarmFor = 0
	} else {
		parse(e, "COLONY_WARM_DAYS", &c.WarmFor, days)
	}
}

func (e *environment) readStorage() {
	c := &e.config
	if parse(e, "COLONY_DATA_DIR", &c.DataDir, filepath.Abs); c.DataDir == "" {
		c.DataDir = e.stateFolder()
	}
	if c.DatabaseURL = e.secret("COLONY_DATABASE_URL"); c.DatabaseURL != "" && !store.IsPostgres(c.DatabaseURL) {
		e.reject(e.secretSource("COLONY_DATABASE_URL"), "it must begin with postgres://; for SQLite, leave it unset")
	}
	parse(e, "COLONY_RETENTION_DAYS", &c.Retention, days)
}

func (e *environment) readSite() {
	c := &e.config
	if parse(e, "COLONY_GITHUB_URL", &c.GitHubURL, webAddress) {
		site, _ := url.Parse(c.GitHubURL) // it has been checked
		c.GitHubAPIURL = github.APIURL(site)
	}
	parse(e, "COLONY_GITHUB_API_URL", &c.GitHubAPIURL, webAddress)
}

func (e *environment) readGitHub() {
	c := &e.config
	e.readSite()
	parse(e, "COLONY_GITHUB_APP_ID", &c.AppID, positive[int64])
	// A key that was pasted into a one-line field has its newlines spelt out.
	c.PrivateKey = strings.ReplaceAll(e.secret("COLONY_GITHUB_PRIVATE_KEY"), `\n`, "\n")
	if c.PrivateKey != "" {
		if _, err := github.NewApp(github.Config{APIURL: c.GitHubAPIURL, PrivateKey: []byte(c.PrivateKey)}); err != nil {
			e.reject(e.secretSource("COLONY_GITHUB_PRIVATE_KEY"), "%w", err)
		}
	}
	c.WebhookSecret = e.secret("COLONY_GITHUB_WEBHOOK_SECRET")
	c.ClientID, c.ClientSecret = e.text("COLONY_GITHUB_CLIENT_ID"), e.secret("COLONY_GITHUB_CLIENT_SECRET")
	if _, err := os.Stat(filepath.Join(c.DataDir, CredentialsFile)); err != nil || e.text("COLONY_GITHUB_APP_ID") != "" {
		e.needBoth("COLONY_GITHUB_APP_ID", "COLONY_GITHUB_PRIVATE_KEY")
		e.needBoth("COLONY_GITHUB_CLIENT_ID", "COLONY_GITHUB_CLIENT_SECRET")
	}
}

// isSet reports whether a secret is given, in either way.
func (e *environment) isSet(name string) bool { return e.text(e.secretSource(name)) != "" }

func (e *environment) needBoth(id, secret string) {
	has, lacks := id, secret
	if e.text(id) == "" {
		has, lacks = e.secretSource(secret), id
	}
	if (e.text(id) != "") != e.isSet(secret) {
		e.reject(lacks, "it is not set, though %s is; see docs/installing.md", has)
	}
}

func (e *environment) readMachine() {
	c := &e.config
	c.Path = e.getenv("PATH")
	parse(e, "COLONY_WORKERS", &c.Workers, positive[int])
	parse(e, "COLONY_DAILY_BUDGET", &c.DailyBudget, money.Parse)
	parse(e, "COLONY_SANDBOX", &c.Sandbox, oneOf(sandbox.Bubblewrap, sandbox.Container, sandbox.None))
	e.readProviders()
	c.ToolchainEnv = e.list("COLONY_TOOLCHAIN_ENV")
	if slices.ContainsFunc(c.ToolchainEnv, func(variable string) bool { return strings.Index(variable, "=") < 1 }) {
		e.reject("COLONY_TOOLCHAIN_ENV", "it must be a list of NAME=value")
	}
	c.AllowPrivate = e.list("COLONY_ALLOW_PRIVATE")
	if _, err := egress.New(egress.Config{AllowPrivate: c.AllowPrivate}); err != nil {
		e.reject("COLONY_ALLOW_PRIVATE", "%w", err)
	}
	parse(e, "COLONY_PRICES_FILE", &c.Prices, pricesFile)
	parse(e, "COLONY_CA_FILE", &c.ExtraCA, certificatesFile)
	parse(e, "COLONY_SANDBOX_MEMORY", &c.Limits.Memory, size)
	parse(e, "COLONY_SANDBOX_DISK", &c.Limits.Disk, size)
	parse(e, "COLONY_SANDBOX_PROCESSES", &c.Limits.Processes, positive[int64])
	c.Proxy = (&httpproxy.Config{
		HTTPProxy: e.proxy("HTTP_PROXY"), HTTPSProxy: e.proxy("HTTPS_PROXY"), NoProxy: e.eitherCase("NO_PROXY"),
	}).ProxyFunc()
}

// proxy checks what httpproxy would pass over in silence, sending the traffic direct.
func (e *environment) proxy(name string) string {
	address := e.eitherCase(name)
	if address != "" && !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if parsed, err := url.Parse(address); address != "" && (err != nil || parsed.Host == "") {
		// Not quoted: it may hold a password.
		e.reject(name, "it is not an address such as http://proxy.example.com:3128; "+
			"punctuation in a password must be percent-encoded")
	}
	return address
}

func (e *environment) eitherCase(name string) string {
	return cmp.Or(e.text(name), e.text(strings.ToLower(name)))
}

func (e *environment) reject(name, format string, args ...any) {
	e.problems = append(e.problems, fmt.Errorf(name+": "+format, args...))
}

func (e *environment) text(name string) string { return strings.TrimSpace(e.getenv(name)) }

func (e *environment) list(name string) []string {
	return strings.Fields(strings.ReplaceAll(e.text(name), ",", " "))
}

// secret reads a variable, or the file that its _FILE twin names.
func (e *environment) secret(name string) string {
	var path string
	if parse(e, name+"_FILE", &path, filepath.Abs); path == "" {
		return e.text(name)
	}
	e.config.SecretFiles = append(e.config.SecretFiles, path)
	value, err := instructions.ReadText(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	switch {
	case e.text(name) != "":
		e.reject(name, "set it or %s_FILE, not both", name)
	case err != nil:
		e.reject(name+"_FILE", "in %s: %w", filepath.Dir(path), err)
	case value == "":
		e.reject(name+"_FILE", "%s is empty", path)
	}
	return value
}

// secretSource is the variable that a secret came from.
func (e *environment) secretSource(name string) string {
	if e.text(name+"_FILE") != "" {
		return name + "_FILE"
	}
	return name
}

func (e *environment) stateFolder() string {
	switch home := e.text("HOME"); {
	case filepath.IsAbs(e.text("XDG_STATE_HOME")):
		return filepath.Join(e.text("XDG_STATE_HOME"), "colony")
	case home == "":
		e.reject("COLONY_DATA_DIR", "it is not set, and neither is HOME")
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "colony")
	default:
		return filepath.Join(home, ".local", "state", "colony")
	}
}

// parse leaves the default in place, and returns false, unless the variable has a good value.
func parse[T any](e *environment, name string, into *T, read func(string) (T, error)) bool {
	if e.text(name) == "" {
		return false
	}
	value, err := read(e.text(name))
	if err != nil {
		e.reject(name, "%w", err)
		return false
	}
	*into = value
	return true
}
