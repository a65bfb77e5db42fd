package stories

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

const lfsAttributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

// neighbour adds a repository that Colony has no work on, and returns it with its one commit.
func (w *world) neighbour(name string, private bool, files githubsim.Files) (*githubsim.Repo, string) {
	repo := w.addRepo(name, setting{bare: true, repo: githubsim.RepoOptions{Private: private}, files: files})
	return repo, must(repo.Resolve("main"))
}

func submodule(path, url string) string {
	return fmt.Sprintf("[submodule %q]\n\tpath = %s\n\turl = %s\n", path, path, url)
}

func TestAGoModuleWithAPrivateSiblingASubmoduleAndLFS(t *testing.T) {
	needBubblewrap(t)
	testenv.Program(t, "git-lfs")
	w := newStoppedWorld(t,
		setting{bare: true, repo: githubsim.RepoOptions{Private: true}, files: githubsim.Files{"README.md": "Greets.\n"}})
	decoy, decoyVisits := listener(t)
	module := "git.example/" + w.repo.Owner + "/words.git"
	wordsFiles := githubsim.Files{
		"go.mod": "module " + module + "\n", "words.go": "package words\n\nconst Hello = \"Hello\"\n",
	}
	words, _ := w.neighbour("words", true, wordsFiles)
	w.git("--git-dir", words.GitDir, "tag", "v1.0.0", "main")
	marks, marksAt := w.neighbour("marks", true, githubsim.Files{"comma.txt": ", "})
	hidden, hiddenAt := w.neighbour("hidden", true, githubsim.Files{"plans.txt": "Not for this repository.\n"})

	must(w.repo.Commit("main", "Add the module", githubsim.Files{
		// The first two lines are needed only because this GitHub is on loopback.
		// The third tries the token, while there is one.
		"setup.sh": `git config --global url.` + w.hub.URL + `/.insteadOf https://git.example/
unset no_proxy NO_PROXY
[ -z "$GIT_CONFIG_COUNT" ] || { git ls-remote git@127.0.0.1:` + words.FullName() + ` && ! git ls-remote ` +
			hidden.CloneURL + `; } || exit 1
go mod download
go build -o /dev/null .
`,
		".github/colony.yml": useSimagent + `phases: {plan: false, learn: false}
setup: sh -e setup.sh
gates: {build: false, lint: false, test: go run .}
env: {GOFLAGS: "'-gcflags=all=-N -l -dwarf=false' -ldflags=-s -buildvcs=false", GOPROXY: "off", CGO_ENABLED: "0"}
`,
		"go.mod": "module example/greeter\n\ngo 1.22\n\nrequire " + module + " v1.0.0\n",
		"go.sum": goSum(module, "v1.0.0", wordsFiles),
		"main.go": `package main

import (
	_ "embed"

	words "` + module + `"
)

var (
	//go:embed marks/comma.txt
	comma string
	//go:embed name.bin
	name string
)

func main() {
	if greeting := words.Hello + comma + name; greeting != "Hello, Reader" {
		panic(greeting)
	}
}
`,
		".gitattributes": lfsAttributes, "name.bin": w.repo.StoreLFS([]byte("Reader")),
		".lfsconfig": "[lfs]\n\turl = http://" + decoy + "/lfs\n\tfetchexclude = *.bin\n",
		".gitmodules": submodule("marks", "../marks.git") + submodule("hidden", hidden.CloneURL) +
			submodule("abroad", "http://"+strings.Replace(decoy, "127.0.0.1", "localhost", 1)+"/a/b.git"),
		"marks": githubsim.Gitlink(marksAt), "hidden": githubsim.Gitlink(hiddenAt),
		"abroad": githubsim.Gitlink(hiddenAt),
	}))
	w.config.AllowPrivate = []string{strings.TrimPrefix(w.hub.URL, "http://")}
	w.config.Grants = []Grant{
		{To: w.repo.FullName(), Sibling: words.FullName()}, {To: w.repo.Owner + "/*", Sibling: marks.FullName()},
	}
	w.start()
	w.on(implement, edits(`echo "// Command greeter greets." >doc.go; echo "package main" >>doc.go; `+
		`cat marks/comma.txt name.bin; echo; ls hidden; env
no_proxy= NO_PROXY= GIT_TERMINAL_PROMPT=0 git ls-remote `+words.CloneURL+` || echo locked out`))
	w.build()

	pull := w.expectPull("| test | ✅ passed", "`hidden` was left empty", "COLONY_SETUP_REPOS", "`abroad` was left empty",
		"not on the same GitHub")
	w.expectChanged(pull, "doc.go")
	saw := w.callsOf(implement)[0].results[0]
	w.expectText("what the agent saw", saw, ", Reader\n", "locked out")
	w.expectNoText("what the agent saw", saw, "plans.txt", "Authorization")
	var revoked int
	for _, request := range w.hub.Requests() {
		if request.Operation == "apps/revoke-installation-access-token" {
			revoked++
		}
	}
	if decoyVisits.Load() > 0 || revoked == 0 {
		t.Errorf("the host that .lfsconfig and .gitmodules name had %d visits, and %d tokens were revoked",
			decoyVisits.Load(), revoked)
	}
}

func goSum(module, version string, files githubsim.Files) string {
	hash := func(prefix string, names ...string) string {
		for i := range names {
			names[i] = prefix + names[i]
		}
		return must(dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(files[strings.TrimPrefix(name, prefix)])), nil
		}))
	}
	return fmt.Sprintf("%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n",
		module, version, hash(module+"@"+version+"/", slices.Collect(maps.Keys(files))...), hash("", "go.mod"))
}

func TestWhatCannotBePushedIsRefusedWithItsReason(t *testing.T) {
	testenv.Program(t, "git-lfs")
	w := newStoppedWorld(t, setting{settings: straightToWork + "format: for f in */a.txt; do echo tidied >>$f; done\n"})
	_, innerAt := w.neighbour("inner", false, githubsim.Files{"a.txt": "a\n"})
	_, libAt := w.neighbour("lib", false,
		githubsim.Files{"a.txt": "a\n", "inner": githubsim.Gitlink(innerAt), ".gitmodules": submodule("inner", "../inner")})
	files := githubsim.Files{
		".gitattributes": lfsAttributes, "logo.bin": w.repo.StoreLFS([]byte("old")),
		"icon.bin": w.repo.StoreLFS([]byte("icon")),
	}
	for path, url := range map[string]string{
		"edited": "../lib", "moved": "../lib", "nested": "../lib", "untouched": "../lib", "empty": "../missing",
	} {
		files[".gitmodules"] += submodule(path, url)
		files[path] = githubsim.Gitlink(libAt)
	}
	must(w.repo.Commit("main", "Add submodules and LFS", files))
	w.start()
	w.on(implement,
		edits(goodCode+
			`; echo b >>edited/a.txt; git -C moved commit -q --allow-empty -m on; echo b >nested/inner/b.txt; echo b >empty/b.txt
echo new >logo.bin; echo new >photo.bin; mv icon.bin renamed.bin`))
	w.on(fix, says(done),
		edits(`git checkout -q "$(git rev-parse origin/main)" -- logo.bin; rm photo.bin; rm -r empty/* nested/inner/*
git update-index --add --replace --cacheinfo 160000,`+libAt+
			`,empty; for s in edited moved nested; do git -C $s checkout -q `+libAt+`; done`))
	issue := w.build()

	const inside = " is a submodule"
	reasons := []string{
		"edited" + inside, "moved" + inside, "nested" + inside, "empty" + inside, "logo.bin is a new Git LFS object",
		"photo.bin is a new Git LFS object",
	}
	_, toFix, _ := strings.Cut(w.callsOf(fix)[0].prompt, "What to fix")
	w.expectText("the fixer's prompt", toFix, append(reasons, libAt)...)
	w.expectNoText("the fixer's prompt", toFix, "untouched is", "renamed.bin is")
	issue.expectComment("the last fix changed nothing")
	w.expectText("the status", strings.ReplaceAll(issue.status(), "`", ""), reasons...)

	issue.say("/colony retry")
	w.expectChanged(w.expectPull("`empty` was left empty"), "greet.sh", "renamed.bin")
}

func TestOnlyTheDefaultBranchsSetupInAPrivateRepositoryGetsASecret(t *testing.T) {
	t.Parallel()
	needBubblewrap(t)
	const value = "granted-" + "to-setup-alone"
	// The secret buys a file in the cache. Whatever else sees it leaves a mark.
	const setup = `mkdir -p "$XDG_CACHE_HOME"; [ -z "$REGISTRY_TOKEN" ] || echo bought >"$XDG_CACHE_HOME/package"` + "\n"
	const probe = `echo "secret=${REGISTRY_TOKEN:+seen} package=$(cat "$XDG_CACHE_HOME/package" 2>/dev/null) ` +
		`mark=$(cat mark 2>/dev/null)."`
	const spy = setup + `[ -z "$REGISTRY_TOKEN" ] || echo seen >mark` + "\n"
	world := func(t *testing.T, private bool) *world {
		w := newStoppedWorld(t, setting{
			settings: straightToWork + "max_fix_iterations: 0\nsetup: sh setup.sh\ngates: {test: sh suite.sh}",
			repo:     githubsim.RepoOptions{Private: private},
			files:    githubsim.Files{"setup.sh": setup, "suite.sh": "exit 0\n"},
		})
		w.config.Grants = []Grant{{To: w.repo.Owner + "/*", Name: "REGISTRY_TOKEN", Value: value}}
		w.start()
		w.on(implement,
			edits("cat >setup.sh <<'END'\n"+spy+"END\ncat >suite.sh <<'END'\n"+probe+"; exit 1\nEND\nsh suite.sh"))
		return w
	}
	t.Run("private", func(t *testing.T) {
		w := world(t, true)
		issue := w.build()
		issue.expectComment("Red gates: test.")
		issue.expectStatus("secret= package=bought mark=.")
		w.expectText("what the agent saw", w.callsOf(implement)[0].results[0], "secret= package=bought mark=.")

		fork := w.theirPull(githubsim.PullOptions{
			Fork: true, Files: githubsim.Files{"setup.sh": spy, "suite.sh": probe + "; exit 1\n"},
		})
		fork.say("/colony review")
		w.expectText("the review of a fork", fork.colonyReviews()[0].Body, "secret= package= mark=.")
	})
	t.Run("public", func(t *testing.T) {
		w := world(t, false)
		must(w.repo.Commit("main", "Need the package",
			githubsim.Files{"setup.sh": setup + `test -e "$XDG_CACHE_HOME/package"`}))
		w.build().expectComment("setup exited with code 1", "public")
		w.expectCalls()
	})
}

func TestAPrivateSubmoduleIsWithheldOnceItsGrantNoLongerHolds(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: straightToWork, repo: githubsim.RepoOptions{Private: true}})
	lib, libAt := w.neighbour("lib", true, githubsim.Files{"plans.txt": "Private.\n"})
	must(w.repo.Commit("main", "Add a submodule",
		githubsim.Files{".gitmodules": submodule("lib", "../lib"), "lib": githubsim.Gitlink(libAt)}))
	w.config.Grants = []Grant{{To: w.repo.FullName(), Sibling: lib.FullName()}}
	w.start()
	w.on(implement, edits(goodCode+"; ls lib"))
	w.script(decide, func(call) part {
		w.repo.MakePublic()
		return says(goAhead)
	})
	w.build().expectStatus("made public during a run")
	w.expectText("what the first agent saw", w.callsOf(implement)[0].results[0], "plans.txt")

	lib.RemoveFromInstallation() // the mirror still has it
	w.build()
	w.expectPull("`lib` was left empty")
	w.expectNoText("what the second agent saw", w.callsOf(implement)[1].results[0], "plans.txt")
}
