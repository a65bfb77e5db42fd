package guard_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/check/guard"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/workspace"
)

const password = "a-password-of-the-server"

var token = "ghp_" + strings.Repeat("Q7x", 12)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// violations checks the commit that one script makes on top of another's.
func violations(t *testing.T, before, change string) []evidence.Violation {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `put() { mkdir -p "$(dirname "$1")"; echo "${2:-text}" >>"$1"; }
commit() { git add --all
git -c user.name=agent -c user.email=agent@example.com commit --quiet --allow-empty -m change; }
git init --quiet -b head
`+before+"\ncommit; git branch base\n"+change+"\ncommit")
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "TOKEN=" + token, "PASSWORD=" + password,
		fmt.Sprint("MAX=", guard.MaxFileSize),
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	mirror, err := (&workspace.Mirrors{Dir: t.TempDir(), Scratch: t.TempDir()}).Open(t.Context(), 1)
	check(t, err)
	check(t, mirror.Fetch(t.Context(), workspace.Remote{URL: dir}))
	branches, err := mirror.Branches(t.Context())
	check(t, err)
	found, err := guard.Guards{
		Mirror: mirror, Secrets: secret.NewScanner(password), Base: branches["base"],
		Protected: []string{"**/AGENTS.md", ".github/colony.yml", ".github/workflows/**", ".claude/**"},
	}.Check(t.Context(), branches["head"])
	check(t, err)
	return found
}

// A scenario wants violations of one guard at the given paths, and no others.
type scenario struct {
	name, before, change string
	want                 []string
}

func expect(t *testing.T, kind evidence.Guard, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, v := range violations(t, s.before, s.change) {
				if got = append(got, v.Path); v.Guard != kind {
					t.Errorf("unexpected: %+v", v)
				}
			}
			if diff := cmp.Diff(s.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSize(t *testing.T) {
	const large = "head -c $((MAX + 1)) /dev/zero >>big"
	expect(t, evidence.SizeGuard, []scenario{
		{"a new file at the limit passes", "", "head -c $MAX /dev/zero >big", nil},
		{"a new file over it", "", large, []string{"big"}},
		{"a large file may be edited", large, "put big", nil},
		{"a large file may be moved", large, "mv big moved", nil},
		{"a file that grows by too much", "put big", large, []string{"big"}},
	})
}

func TestLinks(t *testing.T) {
	expect(t, evidence.LinkGuard, []scenario{
		{"a link within the tree passes", "put a/b", "ln -s ../a/b a/c; ln -s missing d", nil},
		{"an absolute link", "", "ln -s /outside a", []string{"a"}},
		{"a link upwards", "put a/b", "ln -s ../../outside a/c", []string{"a/c"}},
		{"a link into .git", "", "ln -s .git/config a", []string{"a"}},
		{"a circle", "", "ln -s a b; ln -s b a", []string{"a", "b"}},
		{"two links that escape only together", "", "ln -s . here; ln -s here/.. out", []string{"out"}},
		{"a new link that sends an old one out", "put a/b; ln -s a/.. old", "rm -r a; ln -s . a", []string{"old"}},
		{"a link that already led out passes", "ln -s /outside a", "put b", nil},
		{"such a link with a new target", "ln -s /outside a", "rm a; ln -s /elsewhere a", []string{"a"}},
		{"a nested repository", "", "git init --quiet sub; (cd sub; commit)", []string{"sub"}},
		{"a repository's first LFS object", "", `put .gitattributes '*.bin filter=lfs'
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1\n' 0 >a.bin`, []string{"a.bin"}},
	})
}

func TestSecrets(t *testing.T) {
	expect(t, evidence.SecretGuard, []scenario{
		{"in a new file", "", "put a $TOKEN", []string{"a"}},
		{"the server's own", "put a", "put a $PASSWORD", []string{"a"}},
		{"in a binary file", "", `printf '\0\377%s\0' $TOKEN >a`, []string{"a"}},
		{"in a file that git is told not to show", "put .gitattributes '* -diff'", "put a $TOKEN", []string{"a"}},
		{"in a link's target", "", "ln -s $TOKEN a", []string{"a"}},
		{"in a name", "", "put $TOKEN", []string{token}},
		{"a second one beside an old one", "put a $TOKEN", "put a ${TOKEN}2", []string{"a"}},
		{"one that was already there passes", "put a $TOKEN", "put a", nil},
		{"one that moves with its file passes", "put a $TOKEN", "mv a b; put b", nil},
		{"one that is removed passes", "put a $TOKEN", "rm a", nil},
	})
}

func TestASecretIsPlacedButNotQuoted(t *testing.T) {
	found := violations(t, "put AGENTS.md", "put AGENTS.md $TOKEN")
	if len(found) != 2 || found[0].Detail != "has a GitHub token on line 2" ||
		!strings.Contains(found[1].Patch, "\n+(redacted)\n") {
		t.Errorf("got %+v", found)
	}
}

func TestProtectedPaths(t *testing.T) {
	const linked = "put docs/rules; ln -s docs/rules AGENTS.md"
	expect(t, evidence.ProtectedGuard, []scenario{
		{"neighbours pass", "put AGENTS.md", "put .github/CODEOWNERS; put NOT-AGENTS.md", nil},
		{
			"new, at any depth", "", "put 'a b/é/AGENTS.md'; put .github/workflows/a/ci.yml",
			[]string{".github/workflows/a/ci.yml", "a b/é/AGENTS.md"},
		},
		{"in any case", "", "put .GitHub/Colony.YML; put agents.md", []string{".GitHub/Colony.YML", "agents.md"}},
		{"deleted", "put AGENTS.md", "rm AGENTS.md", []string{"AGENTS.md"}},
		{"renamed away", "put AGENTS.md", "mv AGENTS.md old.md", []string{"AGENTS.md"}},
		{"renamed into place", "put old.md", "mv old.md AGENTS.md", []string{"AGENTS.md"}},
		{"with a new mode", "put AGENTS.md", "chmod +x AGENTS.md", []string{"AGENTS.md"}},
		{"the target of a protected link", linked, "put docs/rules; put docs/rules2", []string{"docs/rules"}},
		{"a missing target, in any case", "ln -s rules AGENTS.md", "put RULES", []string{"RULES"}},
		{"the target of a new protected link", "", linked, []string{"AGENTS.md", "docs/rules"}},
		{
			"the middle of a chain", "put a; put b; ln -s a middle; ln -s middle AGENTS.md", "rm middle; ln -s b middle",
			[]string{"middle"},
		},
		{"within a linked folder", "put shared/a; ln -s shared .claude", "put shared/b", []string{"shared/b"}},
		{
			"behind a link in a linked folder", "put a; mkdir shared; ln -s ../a shared/a; ln -s shared .claude", "put a",
			[]string{"a"},
		},
		{
			"below a linked parent", "put meta/a; ln -s meta .github", "put meta/a; put meta/colony.yml",
			[]string{"meta/colony.yml"},
		},
		{"a new link as the parent", "put meta/colony.yml", "ln -s meta .github", []string{".github"}},
	})
}

func TestAWaiverCoversOneVersionOfAFile(t *testing.T) {
	waived := violations(t, "", "put AGENTS.md one")
	work := run.Work{Steering: run.Steering{Waivers: []evidence.Waiver{{Violations: waived}}}}
	for change, want := range map[string]bool{
		"put AGENTS.md one; put other":          true,
		"put AGENTS.md two":                     false,
		"put AGENTS.md one; chmod +x AGENTS.md": false,
	} {
		if got := work.Waived(violations(t, "", change)[0]); got != want {
			t.Errorf("after %q, waived is %t", change, got)
		}
	}
}

func TestWhatAPersonCouldNotReadCannotBeWaived(t *testing.T) {
	for name, edit := range map[string]string{
		"too long":  "put AGENTS.md " + strings.Repeat("é", 20_000),
		"binary":    `printf 'a\0b' >AGENTS.md`,
		"invisible": "put AGENTS.md a\u200bb",
	} {
		if found := violations(t, "", edit); len(found) != 1 || found[0].Guard != evidence.ReadableGuard ||
			found[0].Waivable() {
			t.Errorf("%s: %+v", name, found)
		}
	}
}
