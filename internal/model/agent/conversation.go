package agent

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"

	"colony.example/colony/internal/sandbox"
)

// MaxConversation is the size beyond which one is not kept.
const MaxConversation = 8 << 20

// Conversation is a program's own record of what it has been told and has done. It comes out of the sandbox,
// so it is untrusted: Colony reads nothing from it, and puts it only in another agent's home.
type Conversation struct {
	ID      string
	Content []byte
}

// history says how a program keeps a conversation in its home.
type history struct {
	id         string // as the program has reported it
	folder     string // that it looks in
	prefix     string // of a file's name, before the ID
	summarised string // in the file once the program has replaced the conversation with a summary

	// holds picks the files, and the folders on the way to them, of a conversation that is not one file with a known form.
	holds func(name string) bool
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (c Call) restore(program driver) error {
	h := program.history()
	if c.Resume == nil {
		return nil
	} else if h.holds != nil {
		return c.unpack(h)
	}
	_, err := c.writeFile(path.Join(h.folder, "colony", h.prefix+c.Resume.ID+".jsonl"), c.Resume.Content)
	return err
}

// conversation is nil where there is none, or none that still holds all that it was told. With a person's own login it
// would be among their own conversations, so none is kept.
func (c Call) conversation(program driver) *Conversation {
	h := program.history()
	if h.holds != nil {
		return c.pack(h)
	}
	if !uuid.MatchString(h.id) || c.LoginEnv != nil {
		return nil
	}
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return nil
	}
	defer home.Close()
	for _, folders := range []string{"*", "*/*/*"} { // by checkout, or by date
		names, _ := fs.Glob(home.FS(), path.Join(h.folder, folders, "*"+h.id+".jsonl")) // the pattern is sound
		for _, name := range names {
			content, err := sandbox.ReadFile(c.Home, name, MaxConversation)
			if err == nil && !bytes.Contains(content, []byte(h.summarised)) {
				return &Conversation{h.id, content}
			}
		}
	}
	return nil
}

// pack takes the regular files, unless there are none or they are too much.
func (c Call) pack(h history) *Conversation {
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return nil
	}
	defer home.Close()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	err = fs.WalkDir(home.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch held := name == "." || h.holds(name); {
		case err == nil && !held && entry.IsDir():
			return fs.SkipDir
		case err != nil || !held || !entry.Type().IsRegular():
			return err
		}
		content, err := sandbox.ReadFile(c.Home, name, int64(MaxConversation-packed.Len()))
		if err != nil {
			return err
		}
		content = []byte(c.Activity.Redact(string(content))) // later, it would spoil the archive
		err = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
		_, failed := archive.Write(content)
		return errors.Join(err, failed)
	})
	if err != nil || packed.Len() == 0 || archive.Close() != nil {
		return nil
	}
	return &Conversation{h.id, packed.Bytes()}
}

func (c Call) unpack(h history) error {
	for archive := tar.NewReader(bytes.NewReader(c.Resume.Content)); ; {
		file, err := archive.Next()
		if err != nil || !h.holds(file.Name) {
			return nil //nolint:nilerr // the program can do without the rest
		}
		content, _ := io.ReadAll(archive) // likewise
		if _, err := c.writeFile(file.Name, content); err != nil {
			return err
		}
	}
}
