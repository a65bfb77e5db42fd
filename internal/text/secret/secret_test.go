package secret_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/text/secret"
)

// filler completes a prefix at run time, so that this file holds nothing shaped like a key.
func filler(n int) string { return strings.Repeat("Q7x", n)[:n] }

func keyHeader(kind string) string { return "-----BEGIN " + kind + "-----" }

func TestShapes(t *testing.T) {
	for _, c := range []struct{ kind, value string }{
		{"a private key", keyHeader("RSA PRIVATE KEY") + "\r\n" + filler(64) + "\r\n" + filler(20)},
		{"a private key", keyHeader("PRIVATE KEY") + `\n` + filler(64) + `\n` + filler(20)},
		{"a private key", keyHeader("PGP PRIVATE KEY BLOCK") + "\n\n" + filler(64)},
		{"a private key", keyHeader("EC PRIVATE KEY") + "\nProc-Type: 4,ENCRYPTED\n\n" + filler(64)},
		{"a GitHub token", "ghp_" + filler(36)},
		{"a GitHub token", "ghs_4242_" + filler(40) + "." + filler(400) + "." + filler(80)},
		{"a GitHub token", "github_pat_" + filler(22) + "_" + filler(59)},
		{"an Anthropic key", "sk-ant-api03-" + filler(95)},
		{"an OpenAI key", "sk-proj-" + filler(156)},
		{"an OpenAI key", "sk-" + filler(48)},
		{"an AWS access key", "AKIA" + strings.ToUpper(filler(16))},
		{"a Google API key", "AIza" + filler(35)},
		{"a Google API key", "AIza" + filler(34) + "-"},
		{"a Slack token", "xoxb-1234-" + filler(30)},
		{"a Slack token", "xapp-1-" + filler(30)},
		{"a Stripe key", "sk_live_" + filler(24)},
		{"an npm token", "npm_" + filler(36)},
		{"a GitLab token", "glpat-" + filler(20)},
		{"a Python package index token", "pypi-AgE" + filler(60)},
	} {
		t.Run(c.kind, func(t *testing.T) {
			// In a transcript's JSON, a letter comes straight before the key.
			const before, after = "first\nkey = \"\\n", "\";"
			text := before + c.value + after
			diff := cmp.Diff([]secret.Match{{Kind: c.kind, Value: c.value, Line: 2}}, secret.Scanner{}.Find(text))
			if diff != "" {
				t.Error(diff)
			}
			if got := (secret.Scanner{}).Redact(text); got != before+secret.Mask+after {
				t.Errorf("redacted to %q", got)
			}
		})
	}
}

func TestOrdinaryTextIsNoSecret(t *testing.T) {
	scanner := secret.NewScanner("", "ollama", "an extraordinarily long phrase")
	for name, text := range map[string]string{
		"a header without a key":       `strings.HasPrefix(s, "` + keyHeader("PRIVATE KEY") + `")`,
		"a certificate":                keyHeader("CERTIFICATE") + "\n" + filler(64),
		"a documented example":         "AKIA" + "IOSFODNN7EXAMPLE",
		"a placeholder":                "ghp_… sk-ant-xxx",
		"a publishable key":            "pk_live_" + filler(24),
		"a name with a digest":         "task-" + strings.Repeat("0a", 32),
		"a long name with dashes":      "helpdesk-admin-" + "settings-panel-header-title-collapsed",
		"a long name with underscores": "highs_" + "and_lows_of_the_last_year_by_region.csv",
		"a placeholder of the server":  "ollama serve",
		"one word of a passphrase":     "extraordinarily",
	} {
		t.Run(name, func(t *testing.T) {
			if found, redacted := scanner.Find(text), scanner.Redact(text); len(found) > 0 || redacted != text {
				t.Errorf("found %v, and redacted to %q", found, redacted)
			}
		})
	}
}

func TestOwnValuesAreFoundInEveryEncoding(t *testing.T) {
	inBase64 := func(encoding *base64.Encoding, before string) func(string) string {
		return func(s string) string { return encoding.EncodeToString([]byte(before + s + "\n")) }
	}
	for _, value := range []string{
		"hook+secret/with?>>~odd\"signs", "It's a Secret to Everybody", "not\xffquite\xfeUTF-8",
	} {
		for name, encode := range map[string]func(string) string{
			"plain":                  func(s string) string { return s },
			"quoted":                 strconv.Quote,
			"in a query":             url.QueryEscape,
			"hex":                    func(s string) string { return hex.EncodeToString([]byte(s)) },
			"upper-case hex":         func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) },
			"base64":                 inBase64(base64.StdEncoding, ""),
			"base64 after one byte":  inBase64(base64.StdEncoding, ":"),
			"base64 after two bytes": inBase64(base64.StdEncoding, "user:"),
			"base64 for a URL":       inBase64(base64.RawURLEncoding, ""),
		} {
			t.Run(name, func(t *testing.T) {
				scanner, text := secret.NewScanner(value), encode(value)
				if found := scanner.Find(text); len(found) != 1 || found[0].Kind != "one of this server's credentials" {
					t.Errorf("in %q, found %v", text, found)
				}
				if left := strings.Replace(scanner.Redact(text), secret.Mask, "", 1); len(left) > len(text)/2 {
					t.Errorf("of %q, %q is left", text, left)
				}
			})
		}
	}
}

func TestAKeyFileIsFoundLineByLine(t *testing.T) {
	header, first, second := keyHeader("RSA PRIVATE KEY"), "A"+filler(63), "B"+filler(63)
	scanner := secret.NewScanner(header + "\r\n" + first + "\r\n" + second + "\r\n")
	got := scanner.Redact("> " + header + "\n> " + first + "\n> " + second)
	if want := "> " + header + "\n> (redacted)\n> (redacted)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	own := "sk-ant-" + filler(30) + "/and+the+rest"
	if got := secret.NewScanner(own).Redact("a " + own + " b"); got != "a (redacted) b" {
		t.Errorf("got %q", got)
	}
}

func TestRedactedJSONIsStillJSON(t *testing.T) {
	got := secret.Scanner{}.Redact(strconv.Quote(`key = "` + keyHeader("PRIVATE KEY") + "\n" + filler(64) + `"`))
	if want := `"key = \"(redacted)\""`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFindCountsLines(t *testing.T) {
	token := "ghp_" + filler(36)
	var lines []int
	for _, match := range (secret.Scanner{}).Find(token + "\n\n" + token + " " + token + "\n\x00" + token) {
		lines = append(lines, match.Line)
	}
	if diff := cmp.Diff([]int{1, 3, 3, 4}, lines); diff != "" {
		t.Error(diff)
	}
}
