package run

// Source is where a piece of work came from.
type Source string

// The sources.
const (
	FromPeople   Source = "people" // on GitHub, or in a terminal
	FromSlack    Source = "slack"
	FromEpic     Source = "epic"
	FromFollowUp Source = "follow-up" // that an epic's audit filed
	FromProposal Source = "proposal"  // Colony's own
)

// Sources lists them all.
func Sources() []Source { return []Source{FromPeople, FromSlack, FromEpic, FromFollowUp, FromProposal} }

// Source is empty for a run that only goes on with its issue or pull request, and so has the source of that.
func (r Run) Source() Source {
	switch r.Flow {
	case EpicFlow:
		return FromEpic
	case ProposeFlow:
		return FromProposal
	default:
		return r.Request.Source
	}
}

// Label is the source as people are shown it.
func (s Source) Label() string {
	return map[Source]string{
		FromPeople: "People", FromSlack: "Slack", FromEpic: "Epics", FromFollowUp: "Epics' follow-ups",
		FromProposal: "Colony's proposals",
	}[s]
}
