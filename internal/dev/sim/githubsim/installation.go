package githubsim

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// administrator is the person who manages installations and repositories.
const administrator = "admin"

var errSuspended = refuse(http.StatusForbidden, "This installation has been suspended")

type installation struct {
	id        int64
	owner     string
	suspended *time.Time
	withheld  []string // permissions of the App's that the owner has not accepted
}

// Install installs the App on all the repositories that an owner has. Like the
// methods beside it, it does nothing where there is nothing to change.
func (s *Server) Install(owner string) Delivery {
	return s.asPerson(func() { s.install(owner) })
}

func (s *Server) install(owner string) *installation {
	missing := filter(s.reposOf(owner), func(r *Repo) bool { return r.InstallationID == 0 })
	return s.installOn(owner, missing...)
}

func (s *Server) installOn(owner string, repos ...*Repo) *installation {
	existed := s.installationOf(owner) != nil
	i := s.ensureInstallation(owner)
	for _, r := range repos {
		r.InstallationID = i.id
	}
	switch {
	case !existed:
		s.announceInstallation(i, "created")
	case len(repos) > 0:
		s.announceSelection(i, "added", repos, nil)
	}
	return i
}

func (s *Server) ensureInstallation(owner string) *installation {
	i := s.installationOf(owner)
	if i == nil {
		i = &installation{id: s.nextID(), owner: owner}
		s.installations = append(s.installations, i)
	}
	return i
}

// Uninstall removes an owner's installation, and ends its tokens.
func (s *Server) Uninstall(owner string) Delivery {
	return s.changeInstallation(owner, func(i *installation) {
		s.announceInstallation(i, "deleted")
		for _, r := range s.reposIn(i) {
			r.InstallationID = 0
		}
		maps.DeleteFunc(s.tokens, func(_ string, t *token) bool { return t.installation == i })
		s.installations = filter(s.installations, func(other *installation) bool { return other != i })
	})
}

// Suspend stops an installation's tokens and webhooks. It stays listed.
func (s *Server) Suspend(owner string) Delivery {
	return s.changeInstallation(owner, func(i *installation) {
		if i.suspended == nil {
			i.suspended = new(s.now())
			s.announceInstallation(i, "suspend")
		}
	})
}

// Unsuspend undoes Suspend.
func (s *Server) Unsuspend(owner string) Delivery {
	return s.changeInstallation(owner, func(i *installation) {
		if i.suspended != nil {
			i.suspended = nil
			s.announceInstallation(i, "unsuspend")
		}
	})
}

// Withhold makes an owner's installation, and its tokens, lack those of the App's
// permissions, as before the owner accepts new ones. Naming none accepts them all.
func (s *Server) Withhold(owner string, permissions ...string) Delivery {
	return s.changeInstallation(owner, func(i *installation) {
		accepts := len(i.withheld) > 0 && len(permissions) == 0
		i.withheld = slices.Clone(permissions)
		for _, t := range s.tokens {
			if t.installation == i {
				t.permissions = t.permissions.without(permissions)
			}
		}
		if accepts {
			s.announceInstallation(i, "new_permissions_accepted")
		}
	})
}

// AddToInstallation installs the App on the repository, and for its owner if need be.
func (r *Repo) AddToInstallation() Delivery {
	return r.server.asPerson(func() {
		if r.InstallationID == 0 && !r.deleted {
			r.server.installOn(r.Owner, r)
		}
	})
}

// RemoveFromInstallation undoes AddToInstallation. The installation remains.
func (r *Repo) RemoveFromInstallation() Delivery { return r.server.asPerson(r.leaveInstallation) }

func (r *Repo) leaveInstallation() {
	if i := r.server.installation(r.InstallationID); i != nil {
		r.InstallationID = 0
		r.server.announceSelection(i, "removed", nil, []*Repo{r})
	}
}

func (s *Server) changeInstallation(owner string, change func(*installation)) Delivery {
	return s.asPerson(func() {
		if i := s.installationOf(owner); i != nil {
			change(i)
		}
	})
}

// installation returns nil if there is none, as does installationOf.
func (s *Server) installation(id int64) *installation {
	i, _ := find(s.installations, func(i *installation) bool { return i.id == id })
	return i
}

func (s *Server) installationOf(owner string) *installation {
	i, _ := find(s.installations, func(i *installation) bool { return strings.EqualFold(i.owner, owner) })
	return i
}

func (s *Server) reposIn(i *installation) []*Repo {
	return filter(s.repos, func(r *Repo) bool { return r.InstallationID == i.id })
}

func (s *Server) reposOf(owner string) []*Repo {
	return filter(s.repos, func(r *Repo) bool { return !r.deleted && strings.EqualFold(r.Owner, owner) })
}

// hears reports whether the events of the installation's repositories are sent.
func (i *installation) hears(event string) bool {
	return i != nil && i.suspended == nil && !slices.Contains(i.withheld, eventPermissions[event])
}

func (s *Server) announceInstallation(i *installation, action string) {
	s.enqueue("installation", action, mustMarshal(installationEvent{
		installationEnvelope: s.installationEnvelope(i, action),
		Repositories:         each(s.reposIn(i), (*Repo).briefJSON),
	}))
}

func (s *Server) announceSelection(i *installation, action string, added, removed []*Repo) {
	s.enqueue("installation_repositories", action, mustMarshal(selectionEvent{
		installationEnvelope: s.installationEnvelope(i, action),
		Selection:            s.selection(i),
		Added:                each(added, (*Repo).briefJSON),
		Removed:              each(removed, (*Repo).briefJSON),
	}))
}
