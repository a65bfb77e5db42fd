package settings

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/job"
)

func TestGrantsAreReadFromTheEnvironment(t *testing.T) {
	got, err := variables{
		"COLONY_SETUP_SECRETS": "acme/shop=NPM_TOKEN, acme/*=INDEX_KEY", "NPM_TOKEN": "one",
		"INDEX_KEY_FILE":     file(t, "two\r\n"),
		"COLONY_SETUP_REPOS": "acme/shop.js=Acme/lib",
	}.read()
	check(t, err)
	want := []job.Grant{
		{To: "acme/shop", Name: "NPM_TOKEN", Value: "one"}, {To: "acme/*", Name: "INDEX_KEY", Value: "two"},
		{To: "acme/shop.js", Sibling: "Acme/lib"},
	}
	if diff := cmp.Diff(want, got.Grants); diff != "" {
		t.Error(diff)
	}
}

func TestAWrongGrantIsRefusedWithoutShowingASecret(t *testing.T) {
	for _, c := range []struct{ name, value, says string }{
		{"COLONY_SETUP_SECRETS", "acme/shop=NPM_TOKEN=hunter2", "the name of a variable"},
		{"COLONY_SETUP_SECRETS", "acme/shop=hunter2", "not set"},
		{"COLONY_SETUP_SECRETS", "*/*=NPM_TOKEN", "the name of a variable"},
		{"COLONY_SETUP_SECRETS", "acme/shop=COLONY_GITHUB_PRIVATE_KEY", "Colony's own settings"},
		{"COLONY_SETUP_REPOS", "acme/shop=other/lib", "the same owner"},
		{"COLONY_SETUP_REPOS", "acme/shop=acme/*", "the same owner"},
	} {
		_, err := variables{c.name: c.value}.read()
		if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s=%s: got %v, want %q", c.name, c.value, err, c.says)
		}
	}
}
