package store

import (
	"slices"
	"strconv"
	"strings"
)

// Scope is the repositories that someone may see. The zero Scope has none.
type Scope struct {
	all bool
	ids []int64
}

// Everything is the operator's scope.
var Everything = Scope{all: true}

// Only is the scope of some repositories.
func Only(repoIDs ...int64) Scope { return Scope{ids: repoIDs} }

// Has reports whether a repository is in the scope.
func (s Scope) Has(repoID int64) bool { return s.all || slices.Contains(s.ids, repoID) }

// IsEverything tells the operator's scope from a person's.
func (s Scope) IsEverything() bool { return s.all }

// sql is a condition on a row's repository_id.
func (s Scope) sql() string { return s.on("repository_id") }

func (s Scope) on(column string) string {
	if s.all {
		return "TRUE"
	}
	ids := []string{"NULL"}
	for _, id := range s.ids {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	return column + " IN (" + strings.Join(ids, ", ") + ")"
}
