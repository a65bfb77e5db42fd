package githubsim

import (
	"slices"
	"strings"
)

const noRole = "none"

// roles rank from the least access to the most.
var roles = []string{noRole, read, "triage", write, "maintain", "admin"}

// Grant gives someone a role: admin, maintain, write, triage, read or none. An
// empty one takes theirs away. Without a role, only a public repository can be read.
func (r *Repo) Grant(login, role string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.roles[strings.ToLower(login)] = role
}

func (r *Repo) role(login string) string {
	switch granted := r.roles[strings.ToLower(login)]; {
	case granted != "":
		return granted
	case r.private:
		return noRole
	}
	return read
}

func (r *Repo) hasRole(login, least string) bool {
	return slices.Index(roles, r.role(login)) >= slices.Index(roles, least)
}

func (r *Repo) canRead(login string) bool  { return !r.private || r.hasRole(login, read) }
func (r *Repo) canWrite(login string) bool { return login == r.server.Bot() || r.hasRole(login, write) }
