package settings

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/job"
)

var (
	secretGrant = regexp.MustCompile(`^([\w-]+/(?:[\w.-]+|\*))=([A-Za-z_]\w*)$`)
	readGrant   = regexp.MustCompile(`^(([\w-]+)/(?:[\w.-]+|\*))=(([\w-]+)/[\w.-]+)$`)
)

func (e *environment) readGrants() {
	const secrets, repos = "COLONY_SETUP_SECRETS", "COLONY_SETUP_REPOS"
	for _, pair := range e.list(secrets) {
		switch parts := secretGrant.FindStringSubmatch(pair); {
		case parts == nil: // not quoted, in case it is the secret itself
			e.reject(secrets, "each entry is a repository and the name of a variable, "+
				"such as acme/shop=NPM_TOKEN or acme/*=NPM_TOKEN")
		case strings.HasPrefix(strings.ToUpper(parts[2]), "COLONY_"), e.reachesModels(strings.ToUpper(parts[2])):
			e.reject(secrets, "%s is one of Colony's own settings", parts[2])
		case !e.isSet(parts[2]):
			e.reject(secrets, "it names a variable for %s that is not set", parts[1])
		default:
			grant := job.Grant{To: parts[1], Name: parts[2], Value: e.secret(parts[2])}
			e.config.Grants = append(e.config.Grants, grant)
		}
	}
	for _, pair := range e.list(repos) {
		if parts := readGrant.FindStringSubmatch(pair); parts != nil && strings.EqualFold(parts[2], parts[4]) {
			e.config.Grants = append(e.config.Grants, job.Grant{To: parts[1], Sibling: parts[3]})
		} else {
			e.reject(repos, "%q is not a repository and one of the same owner that it may read, "+
				"such as acme/shop=acme/lib", pair)
		}
	}
}
