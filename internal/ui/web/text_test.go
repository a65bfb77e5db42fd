package web

import (
	"slices"
	"testing"
)

func TestOnlyPlainSpansOnOneLineMakeCodeOrStrongText(t *testing.T) {
	for text, want := range map[string][]piece{
		"a `b` c `d`":                 {{"a ", "b", ""}, {" c ", "d", ""}, {}},
		"**Which?** `**x**`":          {{Strong: "Which?"}, {" ", "**x**", ""}, {}},
		"a**b**c, **/*.go and **/x**": {{Plain: "a**b**c, **/*.go and **/x**"}},
		"it`s\nnot` code":             {{Plain: "it`s\nnot` code"}},
		"```go\nx\n``` and\n`y`":      {{"```go\nx\n``` and\n", "y", ""}, {}},
	} {
		if got := pieces(text); !slices.Equal(got, want) {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestCodeBlocksAndHeadingsStandApartFromProse(t *testing.T) {
	got := blocks("## Red ##\n\nIt said:\n```sh\n# no heading\n```\n#12 is no heading\n~~~\nunclosed")
	want := []block{
		{Text: "Red", Heading: true},
		{Text: "It said:"},
		{Text: "# no heading", Code: true},
		{Text: "#12 is no heading"},
		{Text: "unclosed", Code: true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALogLeadsToItsFirstRealError(t *testing.T) {
	got := logLines("$ make\n3 passed, 0 failed\n--- FAIL: TestX\nerror: again\n")
	want := []line{
		{"file", "$ make\n", ""},
		{"", "3 passed, 0 failed\n", ""},
		{"removed", "--- FAIL: TestX\n", "first-error"},
		{"removed", "error: again\n", ""},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOrganisationIsFoundInWhateverWasPasted(t *testing.T) {
	for _, typed := range []string{
		"acme", "acme/shop", "github.com/acme", "https://github.com/orgs/acme/people", "https://github.com/acme?tab=people",
		"https://git.example.com:8443/organizations/acme/settings/profile", "https://github.com/acme/shop/pull/2",
	} {
		if got := organisationIn(typed); got != "acme" {
			t.Errorf("%s is read as %q", typed, got)
		}
	}
}

func TestSigningInLeadsToNoOtherSite(t *testing.T) {
	for wanted, want := range map[string]string{"/runs?group=ended": "/runs?group=ended", "": "/", "https://a.test": "/",
		"//a.test": "/", `/\a.test`: "/", "/\t/a.test": "/"} {
		if got := localPath(wanted); got != want {
			t.Errorf("%q leads to %q, want %q", wanted, got, want)
		}
	}
}
