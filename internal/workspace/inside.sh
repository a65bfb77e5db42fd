# The functions behind the commands in inside.go. They run in a sandbox, in a checkout, under sh -e.
# An image may have little but sh, git, sed, grep and tr.
# In their lists of paths, \001 stands for a newline in a name.

after_setup=.git/colony-ignored

aside=.git/colony-aside

# take_over undoes what only the last command needed. No process outlives its command, so a lock can only be that of a
# git that was killed.
take_over() {
	rm -f .git/*.lock
	for place in "$aside"/*; do
		[ -s "$place/name" ] || continue
		name=$(cat "$place/name")
		mark --no-skip-worktree "$name"
		! mkdir -p "$(dirname "./$name")" 2>/dev/null || put_back "$place/file" "./$name"
	done
	[ ! -e "$aside" ] || rm -rf "$aside"
}

# put_back moves $1 to $2, round whatever an agent has made there meanwhile.
put_back() {
	if is_folder "$1" && is_folder "$2"; then
		for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do put_back "$entry" "$2/${entry##*/}"; done
	elif exists "$1" && ! exists "$2"; then
		mv "$1" "$2"
	fi
}

exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
mark() { git --literal-pathspecs ls-files -z -- "$2" | git update-index -z "$1" --stdin; }

# set_aside hides files and folders until take_over, and has git not miss them.
set_aside() {
	take_over
	count=0
	for name; do
		exists "./$name" || continue
		place=$aside/$((count += 1))
		mkdir -p "$place"
		printf %s "$name" >"$place/name"
		mark --skip-worktree "$name"
		mv "./$name" "$place/file"
	done
}

# each_submodule calls a function with each one's path and commit.
each_submodule() {
	git -c core.quotePath=false ls-files --stage | grep ^160000 |
		while read -r _ commit _ path; do "$1" "$path" "$commit"; done
}

as_lines() { LC_ALL=C tr '\n\000' '\001\n'; }
sed() { LC_ALL=C command sed "$@"; }
untracked() { git ls-files -z --others --exclude-standard | as_lines; }
ignored() {
	git status -z --no-renames --ignore-submodules --ignored=matching --untracked-files=normal |
		as_lines | sed -n 's/^!! //p'
}

# exclude has git ignore exactly the paths that it reads.
exclude() {
	sed 's/[][*?\\ ]/\\&/g; s|^|/|' | LC_ALL=C tr '\001' '?' >"$HOME/exclude"
	[ ! -s "$HOME/exclude" ] || { mkdir -p .git/info && cat "$HOME/exclude" >>.git/info/exclude; }
}

# exclude_folders passes over those in which the commit $1 has files.
exclude_folders() {
	last=
	while IFS= read -r folder; do
		[ "$folder" = "$last" ] || git cat-file -e "$1:$folder" 2>/dev/null || printf '%s\n' "$folder"
		last=$folder
	done | exclude
}

# exclude_installed knows an environment or a cache by what its tool leaves there, since a fixture can have the same name.
exclude_installed() {
	untracked | sed -En -e 's,/(pyvenv\.cfg|CACHEDIR\.TAG|conda-meta/history)$,/,p' \
		-e 's,/node_modules/\.(bin/|cache/|modules|package-lock|pnpm|vite|yarn).*,/node_modules/,p' | exclude_folders "$1"
}

# unstage_untouched takes back each file that is byte for byte as the commit $1 checks it out.
# git add rewrites one that was stored against the attributes, such as with CRLF.
unstage_untouched() (
	git diff-index --cached --no-renames "$1" | sed -n '/^:\(100[0-9]*\) \1 /p' >"$HOME/modified"
	[ -s "$HOME/modified" ] || exit 0
	repository=$(git rev-parse --absolute-git-dir)
	copy=$HOME/untouched
	rm -rf "$copy"
	mkdir -p "$copy/files"
	in_copy() { GIT_INDEX_FILE="$copy/index" git -C "$copy/files" --git-dir="$repository" --work-tree=. "$@"; }
	sed 's/^[^M]*M.//' "$HOME/modified" >"$copy/paths"
	in_copy read-tree "$1"
	in_copy checkout-index --stdin <"$copy/paths"
	in_copy hash-object --no-filters --stdin-paths <"$copy/paths" >"$copy/was"
	git hash-object --no-filters --stdin-paths <"$copy/paths" >"$copy/is"
	while IFS= read -r entry && read -r was <&3 && read -r is <&4; do
		[ "$was" != "$is" ] || printf '%s\n' "$entry"
	done <"$HOME/modified" 3<"$copy/was" 4<"$copy/is" |
		sed 's/^:\([0-9]*\) [0-9]* \([0-9a-f]*\) [0-9a-f]* M/\1 \2/' | git update-index --index-info
)

# stage puts the change since the commit $1 in the index.
stage() {
	exclude_installed "$1"
	git add --all
	unstage_untouched "$1"
}

# list_left_out names what git ignores and has been written since setup.
list_left_out() {
	[ -s "$after_setup" ] || echo >"$after_setup" # greps differ on an empty list
	ignored >"$HOME/ignored"
	LC_ALL=C grep -vFxf "$after_setup" "$HOME/ignored" || :
	LC_ALL=C grep -Fxf "$after_setup" "$HOME/ignored" | while IFS= read -r name; do
		if [ "$name" -nt "$after_setup" ] || { [ -d "$name" ] && [ -n "$(find "./$name" -newer "$after_setup" | sed q)" ]; }; then
			printf '%s\n' "$name"
		fi
	done
}

export_submodule() {
	if [ ! -e "$1/.git" ]; then
		# git add passes over files in a folder that it takes for a submodule.
		[ -z "$(ls -A -- "$1")" ] || git update-index --force-remove -- "$1"
	else (
		cd "./$1"
		each_submodule export_submodule
		stage HEAD && git commit --quiet --no-verify -m work >/dev/null || :
	) fi
}

# export_work takes the parent commit, and the names of the bundle and of the list of what is left out.
export_work() {
	take_over
	each_submodule export_submodule
	stage "$1"
	list_left_out >"$HOME/$3"
	git update-ref refs/colony/export "$(git commit-tree -p "$1" -m work "$(git write-tree)")"
	git bundle create --quiet "$HOME/$2" "$1..refs/colony/export"
}

stage_submodule() { [ ! -e "$1/.git" ] || (cd "./$1" && stage HEAD); }

before_format() {
	take_over
	stage "$1"
	each_submodule stage_submodule
	git diff --cached --name-only -z --no-renames --diff-filter=d --ignore-submodules "$1" >"$HOME/changed"
	tr '\000' '\n' <"$HOME/changed" >"$HOME/changed-files"
}

format() {
	[ -s "$HOME/changed" ] || exit 0
	code=0
	COLONY_CHANGED_FILES="$HOME/changed-files" sh -c "$1" || code=$?
	git --literal-pathspecs add --force --pathspec-from-file="$HOME/changed" --pathspec-file-nul
	exit $code
}

restore() {
	[ ! -e "$1/.git" ] || { git -C "$1" checkout-index --all --force --index && git -C "$1" clean --quiet --force -d; }
}

after_format() {
	take_over
	restore .
	each_submodule restore
}

reset_submodule() {
	[ ! -e "$1/.git" ] || (cd "./$1" && git checkout --quiet --force --detach "$2" -- && each_submodule reset_submodule) 2>/dev/null || :
}

reset() {
	take_over
	rm -rf .git/rebase-merge .git/rebase-apply .git/sequencer
	# Files that have only changed owner would otherwise all be written again.
	git update-index -q --refresh >/dev/null || :
	git checkout --quiet --force -B work "$1" --
	if [ -e .git/colony-lfs ]; then # Mirror.EnableLFS leaves it
		git ls-files -z ':(attr:filter=lfs)' >"$HOME/pointers"
		xargs -0 rm -f -- <"$HOME/pointers"
		git checkout --quiet --force -B work "$1" --
		rm .git/colony-lfs
	fi
	each_submodule reset_submodule
}

# try checks out the commit that it reads, as git fast-import takes it, and cleans.
try() {
	take_over
	git fast-import --quiet --force
	[ -s "$after_setup" ] || echo >"$after_setup"
	exclude <"$after_setup" # that commit may ignore less
	reset refs/colony/trial
	clean "$1"
}

# clean removes what commands have left since setup, but for a build tool's own cache. It removes any folder in $1 too:
# those go by a file's size and second, which an edit can keep.
clean() {
	[ -s "$after_setup" ] || echo >"$after_setup"
	exclude_installed HEAD
	git clean --quiet --force -d
	ignored >"$HOME/ignored"
	{
		LC_ALL=C grep -vFxf "$after_setup" "$HOME/ignored" || :
		for scratch in $1; do LC_ALL=C grep -F "$scratch/" "$HOME/ignored" || :; done
	} | while IFS= read -r name; do [ -e "./$name/CACHEDIR.TAG" ] || rm -rf "./$name" || :; done
}

# advance is reset for a checkout that is known to be clean, and so need not look at every file.
advance() { { git read-tree -m -u HEAD "$1" && git update-ref HEAD "$1"; } 2>/dev/null || reset "$1"; }

exclude_untracked() (
	[ -d "$1/.git" ] || exit 0
	cd "./$1"
	mkdir -p .git/info
	printf '%s/\n' $scratch_folders >>.git/info/exclude
	{
		printf '%s/\n' $dependency_folders
		untracked | sed -n 's|/node_modules/.*|/node_modules/|p'
	} | exclude_folders HEAD
	exclude_installed HEAD
	untracked | exclude
)

finish_setup() {
	scratch_folders=$2 dependency_folders=$3
	reset "$1"
	exclude_untracked .
	each_submodule exclude_untracked
	ignored >"$after_setup"
}

recover() {
	take_over
	git --git-dir=.git status >/dev/null
}
