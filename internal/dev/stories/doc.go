// Package stories holds Colony's end-to-end tests. Each story runs the real
// server, with real SQLite, git and sandbox, between the simulated GitHub and a
// scripted model. A comment, pull request or push that a story did not expect fails it.
package stories
