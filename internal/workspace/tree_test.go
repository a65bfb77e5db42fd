package workspace_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
)

func TestTreeFollowsLinksAsTheKernelWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, `mkdir -p docs/deep; echo guide >docs/guide
ln -s docs/guide file; ln -s file chain; ln -s docs/deep folder;
ln -s ../guide docs/deep/up; ln -s folder/../guide through
ln -s . here; ln -s here/.. above; ln -s ../x parent;
ln -s "$PWD/docs/guide" absolute; ln -s .GIT/config settings; ln -s circle circle
git update-index --add --cacheinfo "120000,$(seq 3000 | tr '\n' / | git hash-object -w --stdin),endless";
git update-index --skip-worktree endless`)
	tree := w.tree(w.base)

	for _, name := range []string{"docs/guide", "file", "chain", "folder/up", "through", "here/here/file"} {
		if content, err := fs.ReadFile(tree, name); string(content) != "guide\n" {
			t.Errorf("%s holds %q, %v", name, content, err)
		}
	}
	for _, name := range []string{"above", "parent", "absolute", "settings", "circle", "endless", "../x"} {
		_, inside := tree.Resolve(name)
		if _, err := tree.Open(name); inside || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is inside: %t; opening it gives %v", name, inside, err)
		}
	}
	if found, err := fs.Glob(tree, "folder/*"); !slices.Equal(found, []string{"folder/up"}) {
		t.Errorf("the linked folder holds %v, %v", found, err)
	}
}
