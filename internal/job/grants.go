package job

import (
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/text/collect"
)

// Grant is something that the operator gives some repositories' setup: a secret, or a sibling to read.
type Grant struct {
	To          string // owner/name, or owner/*
	Name, Value string
	Sibling     string // owner/name
}

// RepoGrants lists those for the job's repository. Work.Granted says whether the run gets them.
func (j *Job) RepoGrants() []Grant {
	return collect.Filter(j.Grants, func(g Grant) bool {
		matches, _ := path.Match(strings.ToLower(g.To), strings.ToLower(j.Repo.String()))
		return matches
	})
}

// Siblings lists the repositories that the run may read.
func (j *Job) Siblings() (names []string) {
	for _, g := range j.RepoGrants() {
		if g.Sibling != "" && j.Run.Work.Granted {
			names = append(names, g.Sibling)
		}
	}
	return names
}

// PackageAccess is the network that everything but the default branch's setup gets.
func (j *Job) PackageAccess() gateway.Access {
	return gateway.Access{Hosts: slices.Concat(j.Run.Policy.AllowedHosts, j.Run.Policy.SetupHosts)}
}
