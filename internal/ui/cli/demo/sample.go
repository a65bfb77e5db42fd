package demo

import (
	_ "embed"
	"strings"

	"golang.org/x/tools/txtar"

	"colony.example/colony/internal/dev/sim/githubsim"
)

var (
	//go:embed sample.txtar
	sample []byte
	//go:embed agent.sh
	scriptedAgent string
)

// Sample returns a small Go repository with a real bug, and the issue that reports it.
func Sample() (files githubsim.Files, title, body string) {
	archive := txtar.Parse(sample)
	files = githubsim.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	title, body, _ = strings.Cut(string(archive.Comment), "\n")
	return files, title, body
}
