# Functions that tell an agent's change from all else in its checkout.
# An image may have little but sh, git, sed, grep and tr.
# In their lists of paths, \001 stands for a newline in a name.

after_setup=.git/colony-ignored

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
