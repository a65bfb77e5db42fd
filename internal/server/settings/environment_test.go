package settings

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

type variables map[string]string

var privateKey = sync.OnceValue(func() string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{
		Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key),
	})))
})

// read lays the variables over the least that a server needs.
func (v variables) read() (Config, error) {
	all := variables{
		"XDG_STATE_HOME": "/state", "COLONY_GITHUB_APP_ID": "1",
		"COLONY_GITHUB_PRIVATE_KEY": privateKey(), "COLONY_GITHUB_WEBHOOK_SECRET": "secret",
	}
	maps.Copy(all, v)
	return FromEnvironment(func(name string) string { return all[name] })
}

func TestFromEnvironment(t *testing.T) {
	const prices = "local: {input: 1, output: 2}"
	site := httptest.NewTLSServer(nil)
	site.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})
	keyFile, modelKeyFile := file(t, "\uFEFF"+strings.ReplaceAll(privateKey()+"\n", "\n", "\r\n")), file(t, "model key\n")
	relative, err := filepath.Abs("data")
	check(t, err)
	for _, c := range []struct {
		name string
		set  variables
		want func(*Config)
	}{
		{"the defaults", nil, func(*Config) {}},
		{"the server", variables{
			"COLONY_DATA_DIR": "data", "COLONY_LISTEN": ":80", "COLONY_WORKERS": " 2\r",
			"COLONY_DAILY_BUDGET": "$12.50", "COLONY_ALLOWED_OWNERS": "a, b c,",
		}, func(c *Config) {
			c.DataDir, c.Listen, c.Workers, c.DailyBudget = relative, ":80", 2, 1250*money.Cent
			c.Owners = []string{"a", "b", "c"}
		}},
		{"the sandbox", variables{
			"COLONY_SANDBOX": "none", "COLONY_SANDBOX_MEMORY": "2GiB",
			"COLONY_SANDBOX_PROCESSES": "99", "PATH": "/tools", "COLONY_ALLOW_PRIVATE": "10.0.0.0/8,a",
			"COLONY_SANDBOX_DISK": "1GiB",
		}, func(c *Config) {
			c.Limits = sandbox.Limits{Memory: 2 << 30, Processes: 99, Disk: 1 << 30}
			c.Sandbox, c.Path, c.AllowPrivate = sandbox.None, "/tools", []string{"10.0.0.0/8", "a"}
		}},
		{"metrics", variables{"COLONY_METRICS_TOKEN": "t"}, func(c *Config) { c.MetricsToken = "t" }},
		{"an Enterprise Server", variables{"COLONY_GITHUB_URL": "https://git.example.com/"}, func(c *Config) {
			c.GitHubURL, c.GitHubAPIURL = "https://git.example.com", "https://git.example.com/api/v3"
		}},
		{"GitHub as it spells its name", variables{"COLONY_GITHUB_URL": "https://GitHub.com"}, func(*Config) {}},
		{
			"an API of its own", variables{"COLONY_GITHUB_API_URL": "https://api.example.com/"},
			func(c *Config) { c.GitHubAPIURL = "https://api.example.com" },
		},
		{"the providers", variables{
			"ANTHROPIC_API_KEY": "a", "ANTHROPIC_BASE_URL": "http://a", "OPENAI_API_KEY": "o", "OPENAI_BASE_URL": "http://o",
		}, func(c *Config) {
			c.Providers["anthropic"] = provider.Upstream{BaseURL: "http://a", Key: "a"}
			c.Providers["openai"] = provider.Upstream{BaseURL: "http://o", Key: "o"}
		}},
		{"a bearer token before a key", variables{"ANTHROPIC_API_KEY": "a", "ANTHROPIC_AUTH_TOKEN": "b"}, func(c *Config) {
			c.Providers["anthropic"] = provider.Upstream{Key: "b", Bearer: true}
		}},
		{"prices and a CA", variables{
			"COLONY_PRICES_FILE": file(t, prices), "COLONY_CA_FILE": file(t, string(ca)),
		}, func(c *Config) {
			c.Prices, c.ExtraCA = []byte(prices), ca
		}},
		{
			"a key on one line", variables{"COLONY_GITHUB_PRIVATE_KEY": strings.ReplaceAll(privateKey(), "\n", `\n`)},
			func(*Config) {},
		},
		{"secrets in files, as editors save them", variables{
			"COLONY_GITHUB_PRIVATE_KEY": "", "COLONY_GITHUB_PRIVATE_KEY_FILE": keyFile, "OPENAI_API_KEY_FILE": modelKeyFile,
		}, func(c *Config) {
			c.Providers["openai"], c.SecretFiles = provider.Upstream{Key: "model key"}, []string{keyFile, modelKeyFile}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := Defaults()
			want.DataDir, want.AppID, want.PrivateKey, want.WebhookSecret = "/state/colony", 1, privateKey(), "secret"
			c.want(&want)
			got, err := c.set.read()
			check(t, err)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Config{}, "Proxy")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEveryProblemIsReportedAtOnceAndByName(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	wrong := variables{
		"COLONY_DATA_DIR": "", "COLONY_WORKERS": "0", "COLONY_DAILY_BUDGET": "1,500",
		"COLONY_DATABASE_URL": "mysql://colony:hunter2@db",
		"COLONY_SANDBOX":      "docker", "COLONY_SANDBOX_MEMORY": "512", "COLONY_SANDBOX_PROCESSES": "many",
		"COLONY_GITHUB_URL": "git.example.com", "COLONY_GITHUB_API_URL": "ssh://git.example.com",
		"COLONY_GITHUB_APP_ID": "", "COLONY_GITHUB_PRIVATE_KEY": "hunter2",
		"COLONY_ROLE": "both", "COLONY_RETENTION_DAYS": "a week",
		"ANTHROPIC_API_KEY_FILE": absent, "OPENAI_API_KEY_FILE": file(t, "\n"),
		"COLONY_PRICES_FILE": absent, "COLONY_CA_FILE": absent,
		"HTTPS_PROXY": "http://colony:hunter2#@proxy:3128",
	}
	want := slices.Sorted(maps.Keys(wrong))
	maps.Copy(wrong, variables{
		"XDG_STATE_HOME": "", "COLONY_GITHUB_PRIVATE_KEY_FILE": file(t, privateKey()),
		"COLONY_GITHUB_APP_ID_FILE": file(t, "1"),
	})

	_, err := wrong.read()
	var got []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		name, _, _ := strings.Cut(line, ":")
		got = append(got, name)
	}
	diff := cmp.Diff(want, slices.Sorted(slices.Values(got)))
	if diff != "" || strings.Contains(fmt.Sprint(err), "hunter2") {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAValueThatWouldFailTheStartIsNamed(t *testing.T) {
	for _, c := range []struct{ name, value string }{
		{"COLONY_GITHUB_PRIVATE_KEY", "hunter2"},
		{"ANTHROPIC_BASE_URL", "colony:hunter2@localhost:4000"},
		{"OPENAI_BASE_URL", "localhost/v1"},
		{"COLONY_ALLOW_PRIVATE", "10.0.0.0/33"},
		{"COLONY_PRICES_FILE", file(t, "not prices")},
		{"COLONY_CA_FILE", file(t, "not a certificate")},
		{"COLONY_CA_FILE", file(t, "")},
		{"COLONY_LISTEN", "8080"},
		{"COLONY_LISTEN", "127.0.0.1:80800"},
	} {
		_, err := variables{c.name: c.value}.read()
		if got := fmt.Sprint(err); !strings.HasPrefix(got, c.name+": ") || strings.Contains(got, "hunter2") {
			t.Errorf("%s=%s: got %v", c.name, c.value, err)
		}
	}
}

func TestProxyVariables(t *testing.T) {
	config, err := variables{
		"HTTPS_PROXY": "http://upper:1", "https_proxy": "http://lower:1",
		"http_proxy": "plain:2", "no_proxy": ".example.org",
	}.read()
	check(t, err)
	for address, want := range map[string]string{
		"https://example.com": "http://upper:1", "http://example.com": "http://plain:2", "https://git.example.org": "<nil>",
	} {
		target, err := url.Parse(address)
		check(t, err)
		if proxy, err := config.Proxy(target); fmt.Sprint(proxy) != want {
			t.Errorf("%s goes through %v, %v; want %s", address, proxy, err, want)
		}
	}
}
