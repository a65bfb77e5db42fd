package phase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"colony.example/colony/internal/check/cilog"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/markup"
)

const (
	maxExcerpts = 50_000 // bytes, for all failures together
	maxFailures = 12     // that are read; the rest are named
	maxLog      = 1 << 30
)

// ciLogs is what failed checks have to say for themselves.
type ciLogs struct {
	excerpts       string
	files          []job.File
	infrastructure string // set when that is plainly the cause of every failure
}

func readLogs(ctx context.Context, j *job.Job, failures ci.Checks) (logs ciLogs, err error) {
	dir, err := j.Folder("logs")
	if err != nil {
		return logs, err
	}
	read := failures[:min(len(failures), maxFailures)]
	share, allInfrastructure := (maxExcerpts-1100)/len(read)-300, true
	if unread := failures[len(read):]; len(unread) > 0 { // one of which may be the code's fault
		logs.excerpts, allInfrastructure = "Also red, and not read: "+markup.Cut(unread.Names(), 1000)+"\n\n", false
	}
	for i, check := range read {
		digest, heading := cilog.Digest{Excerpt: check.Summary}, markup.Cut(check.Name, 200)
		if check.Kind == ci.JobCheck {
			log := job.File{Name: fmt.Sprintf("ci-%d.log", i+1), Path: filepath.Join(dir, fmt.Sprint(i))}
			var found bool
			if digest, found, err = readLog(ctx, j, check.ID, log.Path, share); found {
				logs.files, heading = append(logs.files, log), heading+" (all of it is in ~/"+log.Name+")"
			} else {
				digest.Excerpt, check.Kind = "Its log is missing: it has expired.", ci.AppCheck
			}
		}
		if err == nil && check.Kind == ci.AppCheck {
			var notes string
			notes, err = j.Target.Annotations(ctx, j.Repo, check.ID)
			digest.Excerpt = notes + digest.Excerpt
		}
		if err != nil {
			return logs, err
		}
		logs.excerpts += fmt.Sprintf("=== %s\n%s\n\n", heading, markup.Cut(j.Redact(digest.Excerpt), share))
		logs.infrastructure, allInfrastructure = digest.Infrastructure, allInfrastructure && digest.Infrastructure != ""
	}
	if !allInfrastructure {
		logs.infrastructure = ""
	}
	return logs, nil
}

// readLog streams a CI job's log to a file, digesting it on the way.
func readLog(
	ctx context.Context, j *job.Job, id int64, path string, limit int,
) (digest cilog.Digest, found bool, _ error) {
	log, err := j.Target.JobLog(ctx, j.Repo, id)
	if err != nil || log == nil {
		return digest, false, err
	}
	defer log.Close()
	out, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return digest, false, err
	}
	digest, err = cilog.Read(io.LimitReader(log, maxLog), out, limit)
	return digest, true, errors.Join(err, out.Close())
}
