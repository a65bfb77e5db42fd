// Package outbox describes what Colony owes GitHub about a change, as the store hands it to the publisher.
package outbox

import (
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
)

// Publication is one version of a change, with all that GitHub should show of it.
type Publication struct {
	Change  run.Change
	Version int64
	Shown   Shown
	Run     *run.Run // the latest, or nil
	Report  run.Report
	Wait    backlog.Wait           // if the run is in the backlog
	Parts   []backlog.PartProgress // if it is an epic
	Others  []run.Run              // those in the queue and the last few before, oldest first
	Stopped []run.Run              // since they were last shown
	Pull    *pr.State
	Opened  *pr.State    // by the run, if the change is an issue
	Notices []run.Notice // not yet sent, oldest first
}

// Shown is the publisher's memory of what it has put on GitHub for a change.
// It only saves requests: whatever it forgets is looked for before it is made.
type Shown struct {
	CommentID int64      `json:"comment_id"`
	Status    string     `json:"status"`  // a digest of the status comment
	Label     *string    `json:"label"`   // nil when unknown
	Deleted   bool       `json:"deleted"` // the branch of a pull request that Colony merged
	Closed    bool       `json:"closed"`  // the issue of one that was merged
	Streak    run.Streak `json:"streak"`
}
