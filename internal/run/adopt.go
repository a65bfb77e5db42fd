package run

// Adopt records a build that Colony has delivered and whose end the database lacks, because it was restored or is new.
// The run is that build as the database last knew it, or else a new one.
func (r Run) Adopt(facts PullFacts) Move {
	r.Flow, r.Phase, r.Work.InLine, r.Work.Delivered = BuildFlow, Deliver, false, true
	r.Work.PullRequest = &PullRequest{Number: facts.Number, Branch: facts.Branch, Base: facts.Base, Head: facts.Head, Draft: facts.Draft}
	r.stop(Done, Adopted, "The database had no record of that pull request, and has none of what was spent since its last backup.")
	return Move{Run: r, Event: "adopted"}
}

// Adopted is a pull request of Colony's that has no record, and whose build is the run. It is held, as people may have asked.
func (r Run) Adopted(seen Pull) Pull {
	seen.Origin = r.ID
	return seen.askedOf(r).Held(LostHold)
}

// LostHold is why a pull request is held when the database may be behind.
const LostHold = "Colony's database was restored or is new, so it may lack a request not to merge this."
