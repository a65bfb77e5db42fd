package githubsim

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

// A commit is git's object of that name.
type commit struct {
	sha       string // empty until stored
	tree      string
	parents   []string
	author    stamp
	committer stamp
	message   string
}

func (c commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return subject
}

// A stamp says who wrote or committed something, and when.
type stamp struct {
	Name  string    `json:"name"`
	Email string    `json:"email"`
	Date  time.Time `json:"date"`
}

func (s stamp) String() string {
	return fmt.Sprintf("%s <%s> %d %s", s.Name, s.Email, s.Date.Unix(), s.Date.Format("-0700"))
}

func (s *Server) stampOf(login string) stamp {
	return stamp{login, fmt.Sprintf("%d+%s@users.noreply.github.com", UserID(login), login), s.now()}
}

// serverStamp is the committer of what GitHub itself commits.
func (s *Server) serverStamp() stamp { return stamp{"GitHub", "noreply@github.com", s.now()} }

// store writes a commit without moving any ref.
func (r *Repo) store(c commit) (sha string, err error) {
	var object bytes.Buffer
	fmt.Fprintf(&object, "tree %s\n", c.tree)
	for _, parent := range c.parents {
		fmt.Fprintf(&object, "parent %s\n", parent)
	}
	fmt.Fprintf(&object, "author %s\ncommitter %s\n\n%s", c.author, c.committer, c.message)
	return r.writeObject("commit", object.Bytes())
}

// storeSigned is store for a commit that GitHub makes, and signs if it can.
func (r *Repo) storeSigned(c commit) (sha string, err error) {
	if sha, err = r.store(c); err == nil && !r.noSigning {
		r.signed[sha] = true
	}
	return sha, err
}

// Signed reports whether GitHub shows a commit as verified.
func (r *Repo) Signed(sha string) bool {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.signed[sha]
}

func (r *Repo) writeObject(kind string, content []byte) (sha string, err error) {
	sha, err = runGit(r.GitDir, content, "hash-object", "-w", "--stdin", "-t", kind)
	return strings.TrimSpace(sha), err
}

// holds reports whether sha is the full name of an object of that kind.
func (r *Repo) holds(kind, sha string) bool {
	found, err := r.peel(sha, kind)
	return err == nil && found == sha
}

// log returns the commits that git log selects, oldest first.
func (r *Repo) log(selection ...string) ([]commit, error) {
	const format = "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%cn%n%ce%n%cI%n%B"
	out, err := r.git(append([]string{"log", "-z", "--reverse", "--topo-order", format}, selection...)...)
	var commits []commit
	for entry := range strings.SplitSeq(out, "\x00") {
		if lines := strings.SplitN(entry, "\n", 10); len(lines) == 10 {
			commits = append(commits, commit{
				sha: lines[0], tree: lines[1], parents: strings.Fields(lines[2]),
				author: parseStamp(lines[3:6]), committer: parseStamp(lines[6:9]), message: lines[9],
			})
		}
	}
	return commits, err
}

func parseStamp(fields []string) stamp {
	date, _ := time.Parse(time.RFC3339, fields[2]) // git wrote it
	return stamp{Name: fields[0], Email: fields[1], Date: date}
}

func (r *Repo) commitAt(ref string) (commit, error) {
	sha, err := r.Resolve(ref)
	if err != nil {
		return commit{}, err
	}
	commits, err := r.log("-1", sha)
	if err != nil {
		return commit{}, err
	}
	return commits[0], nil
}
