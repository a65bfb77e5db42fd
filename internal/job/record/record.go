// Package record has the types in which a job stores what it has done.
package record

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"colony.example/colony/internal/run/evidence"
)

// GateKey is all that a gate's result depends on.
type GateKey struct {
	RepoID int64
	Tree   string
	Gate   evidence.Gate
	Checks evidence.Build // of which only what surrounds a gate counts
	Reach  []string       // names whatever else it could use: the sandbox, its programs, hosts, submodules and grants
	Base   string         `json:"-"`
}

// Digest identifies the key, but for its Base.
func (k GateKey) Digest() string {
	k.Checks.Gates, k.Checks.Format = nil, ""
	encoded, _ := json.Marshal(k) // strings and numbers
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// DiffArtifact is the run's change, as it was last verified.
const DiffArtifact = "change.diff"

// Artifact is a file of a run's. Saving one replaces any of the same name.
type Artifact struct {
	Name    string
	Content []byte
}
