// Package colony holds the GitHub App's manifest, which go:embed can reach only from here.
package colony

import _ "embed"

// Manifest is app.yml.
//
//go:embed app.yml
var Manifest []byte
