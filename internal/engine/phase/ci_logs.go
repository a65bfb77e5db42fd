package phase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/check/cilog"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/markup"
)

const (
	maxExcerpts = 50_000 // bytes, for all failures together
	maxFailures = 12     // that are read; the rest are named
	maxLog      = 1 << 30
)

// ciEvidence is what failed checks have to say for themselves.
type ciEvidence struct {
	excerpts       string
	logs           []file
	infrastructure string // set when that is plainly the cause of every failure
}

func (a *attempt) gather(ctx context.Context, failures ci.Checks) (logs ciEvidence, err error) {
	dir, err := a.folder("logs")
	if err != nil {
		return logs, err
	}
	read := failures[:min(len(failures), maxFailures)]
	var text strings.Builder
	if unread := failures[len(read):]; len(unread) > 0 {
		fmt.Fprintf(&text, "Also red, and not read: %s\n\n", markup.Cut(unread.Names(), 1000))
	}
	share, allInfrastructure := (maxExcerpts-1100)/len(read)-300, len(read) == len(failures) // an unread one may be the code's fault

	for i, check := range read {
		digest, heading := cilog.Digest{Excerpt: check.Summary}, markup.Cut(check.Name, 200)
		if check.Kind == ci.JobCheck {
			log := file{name: fmt.Sprintf("ci-%d.log", i+1), path: filepath.Join(dir, fmt.Sprint(i))}
			var found bool
			if digest, found, err = a.readLog(ctx, check, log.path, share); found {
				logs.logs, heading = append(logs.logs, log), heading+" (all of it is in ~/"+log.name+")"
			} else {
				digest.Excerpt, check.Kind = "Its log is missing: it has expired.", ci.AppCheck
			}
		}
		if err == nil && check.Kind == ci.AppCheck {
			var notes string
			notes, err = a.Checks.Annotations(ctx, a.change.Repo, check.ID)
			digest.Excerpt = notes + digest.Excerpt
		}
		if err != nil {
			return logs, err
		}
		fmt.Fprintf(&text, "=== %s\n%s\n\n", heading, markup.Cut(a.Text.Secrets.Redact(digest.Excerpt), share))
		logs.infrastructure, allInfrastructure = digest.Infrastructure, allInfrastructure && digest.Infrastructure != ""
	}
	if logs.excerpts = text.String(); !allInfrastructure {
		logs.infrastructure = ""
	}
	return logs, nil
}

// readLog streams a job's log to a file, digesting it on the way.
func (a *attempt) readLog(ctx context.Context, job ci.Check, path string, limit int) (_ cilog.Digest, found bool, _ error) {
	log, err := a.Checks.JobLog(ctx, a.change.Repo, job.ID)
	if err != nil || log == nil {
		return cilog.Digest{}, false, err
	}
	defer log.Close()
	out, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return cilog.Digest{}, false, err
	}
	digest, err := cilog.Read(io.LimitReader(log, maxLog), out, limit)
	return digest, true, errors.Join(err, out.Close())
}

func (b *brief) logs(logs []file) { b.files = append(b.files, logs...) }
