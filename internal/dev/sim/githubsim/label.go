package githubsim

import (
	"slices"
	"strings"
)

// Label is a snapshot of one of a repository's labels.
type Label struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

const defaultColor = "ededed"

type label struct {
	Label
	repo *Repo
	id   int64
}

// Labels returns the repository's labels, oldest first.
func (r *Repo) Labels() []Label {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return each(r.labels, func(l *label) Label { return l.Label })
}

// Label adds a label, creating it in the repository if need be.
func (i *Issue) Label(login, name string) Delivery {
	return i.repo.server.asPerson(func() { i.addLabel(login, name) })
}

// Unlabel removes a label.
func (i *Issue) Unlabel(login, name string) Delivery {
	return i.repo.server.asPerson(func() { i.removeLabel(login, name) })
}

// Labels returns the names of the labels, in the order they were added.
func (i *Issue) Labels() []string {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return i.labelNames()
}

func (i *Issue) labelNames() []string { return each(i.labels, func(l *label) string { return l.Name }) }

func (i *Issue) addLabel(sender, name string) {
	if l := i.repo.label(name); !slices.Contains(i.labels, l) {
		i.labels = append(i.labels, l)
		i.announce(sender, "labeled", detail{Label: l.json()})
	}
}

func (i *Issue) removeLabel(sender, name string) (removed bool) {
	at := indexLabel(i.labels, name)
	if at < 0 {
		return false
	}
	l := i.labels[at]
	i.labels = slices.Delete(i.labels, at, at+1)
	i.announce(sender, "unlabeled", detail{Label: l.json()})
	return true
}

// label finds or creates a label. It keeps the letter case of its first use.
func (r *Repo) label(name string) *label {
	if at := indexLabel(r.labels, name); at >= 0 {
		return r.labels[at]
	}
	return r.createLabel(Label{Name: name, Color: defaultColor})
}

func (r *Repo) createLabel(described Label) *label {
	l := &label{Label: described, repo: r, id: r.server.nextID()}
	r.labels = append(r.labels, l)
	return l
}

func indexLabel(labels []*label, name string) int {
	return slices.IndexFunc(labels, func(l *label) bool { return strings.EqualFold(l.Name, name) })
}
