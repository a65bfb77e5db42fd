package run

// Adopt records a build that Colony has delivered and whose end the database lacks, because it was restored or is new.
// The run is that build as the database last knew it, or else a new one.
func (r Run) Adopt(pull PullRequest) Move {
	r.Flow, r.Phase, r.Work.InBacklog, r.Work.Delivered = BuildFlow, DeliverPhase, false, true
	r.Work.PullRequest = &pull
	r.stop(Done, Adopted, "The database had no record of that pull request, "+
		"and has none of what was spent since its last backup.")
	return Move{Run: r, Event: "adopted"}
}
