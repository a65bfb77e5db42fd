// Package colony holds the files that both people and the program read, which go:embed can reach only from here.
package colony

import _ "embed"

// Manifest is the GitHub App's.
//
//go:embed app.yml
var Manifest []byte

// DoctorWorkflow is the one that a live check runs.
//
//go:embed deploy/colony-doctor.yml
var DoctorWorkflow []byte
