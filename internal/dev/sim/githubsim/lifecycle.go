package githubsim

type repositoryEvent struct {
	envelope
	Changes repoChangesJSON `json:"changes,omitzero"`
}

// Rename changes the repository's Name and CloneURL. The old ones redirect.
func (r *Repo) Rename(name string) Delivery {
	return r.server.asPerson(func() {
		var changes repoChangesJSON
		changes.Repository.Name.From = r.Name
		r.move(r.Owner, name)
		r.announce("renamed", changes)
	})
}

// Transfer gives the repository to another owner. It leaves its installation,
// and joins the new owner's if there is one, which alone hears "transferred".
func (r *Repo) Transfer(owner string) Delivery {
	s := r.server
	return s.asPerson(func() {
		var changes repoChangesJSON
		changes.Owner.From.Organization = s.userJSON(r.Owner)
		r.leaveInstallation()
		r.move(owner, r.Name)
		if i := s.installationOf(owner); i != nil {
			r.InstallationID = i.id
		}
		r.announce("transferred", changes)
	})
}

// Archive makes the repository refuse writes, over the API and git.
func (r *Repo) Archive() Delivery {
	return r.server.asPerson(func() {
		if !r.archived {
			r.archived = true
			r.announce("archived", repoChangesJSON{})
		}
	})
}

// MakePublic lets everyone read the repository.
func (r *Repo) MakePublic() Delivery {
	return r.server.asPerson(func() {
		r.private = false
		r.announce("publicized", repoChangesJSON{})
	})
}

// Delete puts the repository out of every token's reach. A test can still read it.
func (r *Repo) Delete() Delivery {
	return r.server.asPerson(func() {
		r.announce("deleted", repoChangesJSON{})
		r.deleted, r.InstallationID = true, 0
	})
}

func (r *Repo) move(owner, name string) {
	r.server.formerNames[nameKey(r.Owner, r.Name)] = r
	r.Owner, r.Name, r.CloneURL = owner, name, r.server.cloneURL(owner, name)
}

func (r *Repo) announce(action string, changes repoChangesJSON) {
	r.server.emit("repository", repositoryEvent{r.envelope(administrator, action), changes})
}
