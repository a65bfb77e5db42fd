package githubsim

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// RepoOptions describes a new repository.
type RepoOptions struct {
	Owner         string // the App's by default; each owner has an installation of its own
	Name          string
	DefaultBranch string // main by default
	Files         Files  // the first commit; nil leaves the repository empty
	Private       bool
	NoDrafts      bool     // refuse draft pull requests, as some of GitHub's plans do
	NoSigning     bool     // sign no commits, like an Enterprise Server that has no key
	MergeMethods  []string // those allowed of merge, squash and rebase; nil for all
}

// Repo is a repository. Its fields are read-only, and follow what is done to it.
type Repo struct {
	ID             int64
	InstallationID int64 // zero without the App
	Owner          string
	Name           string
	CloneURL       string
	GitDir         string // the bare repository

	server        *Server
	created       time.Time
	lastPush      time.Time
	private       bool
	archived      bool
	deleted       bool
	isFork        bool // of forkOf
	noDrafts      bool
	noSigning     bool
	mergeMethods  []string
	defaultBranch string
	roles         map[string]string // by lower-case login
	labels        []*label
	issues        []*Issue // with pull requests; number n is at n-1
	comments      []*comment
	statuses      []*status
	checkRuns     []*checkRun
	workflows     []*workflow
	workflowRuns  []*workflowRun
	jobs          []*job // of all runs and attempts
	rulesets      []ruleset
	pushRulesets  []pushRuleset
	mergeQueue    []*pull
	deployments   []deployment
	forks         map[string]*Repo  // by owner
	signed        map[string]bool   // by SHA
	lfsObjects    map[string][]byte // by OID
	pushes        []Push
	slowPushes    int // see TimeOutPushes
	attachments   []attachment
	answers       sync.Map // of gitAbout
}

// CreateRepo adds a repository, with the App installed on it. It sends no webhook.
func (s *Server) CreateRepo(opts RepoOptions) (*Repo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := cmp.Or(opts.Owner, s.Owner)
	r := &Repo{
		ID:            s.nextID(),
		Owner:         owner,
		Name:          opts.Name,
		CloneURL:      s.cloneURL(owner, opts.Name),
		GitDir:        filepath.Join(s.dir, owner, opts.Name+".git"),
		server:        s,
		created:       s.now(),
		private:       opts.Private,
		noDrafts:      opts.NoDrafts,
		noSigning:     opts.NoSigning,
		mergeMethods:  opts.MergeMethods,
		defaultBranch: cmp.Or(opts.DefaultBranch, "main"),
		roles:         map[string]string{},
		forks:         map[string]*Repo{},
		lfsObjects:    map[string][]byte{},
		signed:        map[string]bool{},
	}
	if slices.ContainsFunc(s.repos,
		func(other *Repo) bool { return other.GitDir == r.GitDir && !other.is(owner, r.Name) }) {
		r.GitDir += fmt.Sprint(r.ID) // One that has moved or gone keeps its folder.
	}
	if err := r.initialize(opts.Files); err != nil {
		return nil, fmt.Errorf("creating %s: %w", r.FullName(), err)
	}
	r.InstallationID = s.ensureInstallation(owner).id
	s.repos = append(s.repos, r)
	return r, nil
}

func (r *Repo) initialize(files Files) error {
	if err := os.MkdirAll(filepath.Dir(r.GitDir), 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(r.GitDir, 0o755); err != nil {
		return err
	}
	if _, err := r.git("init", "--bare", "--template=", "--initial-branch="+r.defaultBranch); err != nil || files == nil {
		return err
	}
	sha, err := r.writeCommit(committer, "", "Initial commit", files)
	if err != nil {
		return err
	}
	_, err = r.git("update-ref", "HEAD", sha)
	return err
}

func (s *Server) cloneURL(owner, name string) string {
	return s.URL + "/" + owner + "/" + name + ".git"
}

// FullName returns owner/name.
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

func (r *Repo) is(owner, name string) bool {
	return !r.deleted && strings.EqualFold(r.FullName(), owner+"/"+name)
}

func (r *Repo) apiURL() string  { return r.server.APIURL + "/repos/" + r.FullName() }
func (r *Repo) htmlURL() string { return r.server.URL + "/" + r.FullName() }

// RenameDefaultBranch renames the default branch and retargets its pull requests.
func (r *Repo) RenameDefaultBranch(name string) error {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if _, err := r.git("branch", "--move", "--", r.defaultBranch, name); err != nil {
		return err
	}
	for _, p := range r.pulls() {
		if p.base.branch == r.defaultBranch {
			p.base.branch = name
		}
	}
	r.defaultBranch = name
	return nil
}
