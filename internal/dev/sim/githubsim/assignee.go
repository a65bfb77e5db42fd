package githubsim

import (
	"slices"
	"strings"
)

// assign ignores someone who has no role in the repository, as GitHub does.
func (i *Issue) assign(sender, login string) {
	granted := i.repo.roles[strings.ToLower(login)]
	if granted == "" || granted == noRole ||
		slices.ContainsFunc(i.assignees, func(other string) bool { return strings.EqualFold(other, login) }) {
		return
	}
	i.assignees = append(i.assignees, login)
	i.announce(sender, "assigned", detail{Assignee: new(i.repo.server.userJSON(login))})
}
