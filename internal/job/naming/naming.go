// Package naming gives a run's branch, commits and record files their names.
package naming

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
)

const maxSlug = 40

// Changelog is the file that gets a run's entry.
const Changelog = "CHANGELOG.md"

// Numbered formats the number. Work that was asked for in a terminal may have none.
func Numbered(j *job.Job, format string) string {
	if j.Number <= 0 {
		return ""
	}
	return fmt.Sprintf(format, j.Number)
}

func titleSlug(j *job.Job) string {
	words := slug.Make(j.Run.Request.Title)
	if len(words) > maxSlug {
		words = words[:max(strings.LastIndex(words[:maxSlug+1], "-"), 0)]
	}
	return cmp.Or(words, "issue")
}

// stems are the ways in which the name of one of the branches can begin.
// The flat one is for a repository with a branch such as "colony", under which git can have no others.
func stems(j *job.Job) (usual, flat string) {
	if usual = j.Run.Policy.BranchPrefix + Numbered(j, "%d-"); j.Run.Flow == run.OnboardFlow { // which is no issue's
		usual = j.Run.Policy.BranchPrefix + "settings"
	}
	return usual, strings.ReplaceAll(usual, "/", "-")
}

// OwnsBranch reports whether a branch is named as one of the issue's.
func OwnsBranch(j *job.Job, name string) bool {
	usual, flat := stems(j)
	return strings.HasPrefix(name, usual) || strings.HasPrefix(name, flat)
}

// Branch is a build's first choice.
func Branch(j *job.Job, branches map[string]vcs.Commit) string {
	usual, flat := stems(j)
	rest := titleSlug(j)
	if j.Run.Flow == run.OnboardFlow {
		rest = ""
	} else if j.Run.Work.SideBranch {
		rest += "-" + slug.Make(j.Run.Work.BaseBranch)
	}
	for folder := path.Dir(usual + rest); folder != "."; folder = path.Dir(folder) {
		if _, isBranch := branches[folder]; isBranch {
			return flat + rest
		}
	}
	return usual + rest
}

// RecordKind is one of the files that a build can commit about itself.
type RecordKind string

// The kinds of record.
const (
	PRD      RecordKind = "prd"
	Tasks    RecordKind = "tasks"
	Review   RecordKind = "review"
	Proposal RecordKind = "proposal"
)

// Records gives the path of each record that the settings ask for, by its kind.
func Records(j *job.Job) map[RecordKind]string {
	r, paths := j.Run.Policy.Records, map[RecordKind]string{}
	folders := map[RecordKind]string{PRD: r.PRDs, Tasks: r.Tasks, Review: r.Reviews, Proposal: r.Proposals}
	for kind, folder := range folders {
		if folder != "" {
			paths[kind] = path.Join(folder, Numbered(j, "%d-")+titleSlug(j)+"-"+string(kind)+".md")
		}
	}
	return paths
}

// RecordPaths are Colony's to write, whatever a spec excludes.
func RecordPaths(j *job.Job) []string {
	paths := slices.Sorted(maps.Values(Records(j)))
	if j.Run.Policy.Records.Changelog {
		paths = append(paths, Changelog)
	}
	return paths
}

// Trailer is in each of the run's commit messages. It is how a repeated delivery recognises them.
func Trailer(j *job.Job) string { return fmt.Sprint("Colony-Run: ", j.Run.ID) }

// trailerLike finds an agent's lines that would pass for Colony's own record, or for a person's word.
var trailerLike = regexp.MustCompile(`(?im)^(Colony-\w+|[a-z-]+-by):`)

// Message is a commit's. It keeps to the repository's convention, except in a merge, which has git's.
func Message(j *job.Job, subject, body string, changed []string) string {
	subject, trailers := j.Text.Title(subject, 100), Trailer(j)
	if !j.Run.Work.Merging() || j.Run.Phase != run.ResolvePhase {
		subject = convention.Conform(j.Run.Policy.Convention, subject, changed)
	}
	if line := j.Run.Request.Checkout().Trailer; line != "" {
		trailers += "\n" + line
	}
	if author := j.Run.Work.Author; j.Run.Policy.Signoff {
		trailers += fmt.Sprintf("\nSigned-off-by: %s <%s>", author.Name, author.Email)
	}
	return trailerLike.ReplaceAllString(subject+"\n\n"+j.Text.Plain(body, 4000), "> $0") + "\n\n" + trailers + "\n"
}

// TitleMessage is a commit message in a person's words, for rules that the agents' words do not meet.
func TitleMessage(j *job.Job) string { return Message(j, j.Run.Request.Title, "", nil) }
