package github_test

import (
	"testing"

	"colony.example/colony/internal/github"
)

func TestOnlyAnAddressOnTheSameSiteNamesARepository(t *testing.T) {
	for address, want := range map[string]string{
		"https://git.example/acme/lib.git":             "acme/lib",
		"https://GIT.example/acme/lib/":                "acme/lib",
		"git@git.example:acme/lib.git":                 "acme/lib",
		"git@git.example:/acme/lib":                    "acme/lib",
		"ssh://git@ssh.git.example:443/acme/lib.git":   "acme/lib",
		"git://git.example/acme/lib.js":                "acme/lib.js",
		"https://git.example@other.example/acme/lib":   "",
		"https://git.example.other.example/acme/lib":   "",
		"https://git.example/acme/lib/../../other/lib": "",
		"https://git.example/acme/..":                  "",
		"ext::sh -c git.example/acme/lib":              "",
		"/srv/acme/lib":                                "",
	} {
		if got := github.NameOf("https://git.example", address); got != want {
			t.Errorf("%s names %q, want %q", address, got, want)
		}
	}
}
