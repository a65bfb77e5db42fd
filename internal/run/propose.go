package run

// Proposal is a text that Colony drafted for people to adopt.
type Proposal struct {
	Title     string   `json:"title"` // of a new issue
	Summary   string   `json:"summary"`
	Text      string   `json:"text"`
	Questions []string `json:"questions"`
}

func proposed(r Run) *step {
	if r.Work.Proposal == nil {
		return enter(ProposePhase, "Reading the repository and drafting a proposal.")
	}
	return finish(ProposePhase, Proposed, r.Work.Proposal.Summary)
}

// Drafted is the outcome of propose.
type Drafted struct{ Proposal Proposal }

func (o Drafted) record(r *Run) { r.Work.Proposal = &o.Proposal }
