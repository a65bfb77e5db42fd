package workspace

import (
	_ "embed"

	"colony.example/colony/internal/run"
)

// These commands run inside the sandbox, in a checkout. Nothing rests on their
// honesty: whatever they produce goes through Mirror.Accept.

// Where ExportCommand leaves its results, under HOME.
const (
	BundleName  = "work.bundle"
	LeftOutName = "left-out" // the ignored paths that were written since setup, one to a line
)

// ExportCommand bundles the checkout's files as they are, however the agent left its branch.
// Edits inside a submodule become a commit there, so that the guards see them.
func ExportCommand(parent run.Commit) []string {
	return script(submodules+staging+unlock+`export_submodule() {
	if [ ! -e "$1/.git" ]; then
		# git add passes over files in a folder that it takes for a submodule.
		[ -z "$(ls -A -- "$1")" ] || git update-index --force-remove -- "$1"
	else (
		cd "./$1"
		each_submodule export_submodule
		stage HEAD && git commit --quiet --no-verify -m work >/dev/null || :
	) fi
}
each_submodule export_submodule
stage "$1"
list_left_out >"$HOME/`+LeftOutName+`"
git update-ref refs/colony/export "$(git commit-tree -p "$1" -m work "$(git write-tree)")"
git bundle create --quiet "$HOME/`+BundleName+`" "$1..refs/colony/export"`, parent.SHA)
}

// BeforeFormatCommand puts an agent's work in the index, where a formatter cannot reach it, and lists the files that differ from a commit.
func BeforeFormatCommand(parent run.Commit) []string {
	return script(submodules+staging+unlock+`stage_submodule() { [ ! -e "$1/.git" ] || (cd "./$1" && stage HEAD); }
stage "$1"
each_submodule stage_submodule
git diff --cached --name-only -z --no-renames --diff-filter=d --ignore-submodules "$1" >"$HOME/changed"
tr '\000' '\n' <"$HOME/changed" >"$HOME/changed-files"`, parent.SHA)
}

// FormatCommand runs a formatter, if any file has changed, and adds to the index what it did to those files.
func FormatCommand(formatter string) []string {
	return script(`[ -s "$HOME/changed" ] || exit 0
code=0
COLONY_CHANGED_FILES="$HOME/changed-files" sh -c "$1" || code=$?
git --literal-pathspecs add --force --pathspec-from-file="$HOME/changed" --pathspec-file-nul
exit $code`, formatter)
}

// AfterFormatCommand drops all else that the formatter did, which for one that was stopped is everything.
func AfterFormatCommand() []string {
	return script(submodules + unlock + `restore() { [ ! -e "$1/.git" ] || { git -C "$1" checkout-index --all --force --index && git -C "$1" clean --quiet --force -d; }; }
restore .
each_submodule restore`)
}

// ResetCommand returns the tracked files to a commit.
func ResetCommand(commit run.Commit) []string { return script(reset, commit.SHA) }

// ResumeCommand lays an interrupted call's files over the checkout, as edits that are yet to be committed.
func ResumeCommand(unfinished run.Commit) []string {
	return script(`git read-tree -u --reset "$1"`, unfinished.Tree)
}

// No process outlives its command, so a lock can only be that of a git that was killed.
const unlock = "rm -f .git/*.lock\n"

// each_submodule calls a function with each one's path and commit.
const submodules = `each_submodule() {
	git -c core.quotePath=false ls-files --stage | grep ^160000 | while read -r _ commit _ path; do "$1" "$path" "$commit"; done
}
`

//go:embed staging.sh
var staging string

// pointersMark is in the .git of a checkout whose LFS files are still pointers.
const pointersMark = "colony-lfs"

const reset = submodules + unlock + `rm -rf .git/rebase-merge .git/rebase-apply .git/sequencer
# Files that have only changed owner would otherwise all be written again.
git update-index -q --refresh >/dev/null || :
git checkout --quiet --force -B work "$1" --
if [ -e .git/` + pointersMark + ` ]; then
	git ls-files -z ':(attr:filter=lfs)' >"$HOME/pointers"
	xargs -0 rm -f -- <"$HOME/pointers"
	git checkout --quiet --force -B work "$1" --
	rm .git/` + pointersMark + `
fi
reset_submodule() { [ ! -e "$1/.git" ] || git -C "$1" checkout --quiet --force --detach "$2" -- 2>/dev/null || :; }
each_submodule reset_submodule
`

// AfterSetupCommand drops what setup changed in tracked files. It keeps the files that
// setup made out of commits, also in a repository that does not ignore them itself.
func AfterSetupCommand(commit run.Commit) []string {
	return script(reset+staging+`exclude_untracked() (
	[ -d "$1/.git" ] || exit 0
	cd "./$1"
	mkdir -p .git/info
	printf '%s\n' __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ >>.git/info/exclude
	{
		printf '%s\n' node_modules/ venv/ .venv/
		untracked | sed -n 's|/node_modules/.*|/node_modules/|p'
	} | exclude_folders HEAD
	exclude_installed HEAD
	untracked | exclude
)
exclude_untracked .
each_submodule exclude_untracked
ignored >"$after_setup"`, commit.SHA)
}

// UnlockCommand readies a checkout in which a call was cut short, and fails if git can no longer work there.
func UnlockCommand() []string { return script(unlock + `git --git-dir=.git status >/dev/null`) }

func script(text string, args ...string) []string {
	return append([]string{"sh", "-ec", text, "colony"}, args...)
}
