package backlog

// Labelling is someone's putting the label on an issue. GitHub gives it no
// identity that its webhook and its timeline share, so it is known by its time.
type Labelling struct {
	At    int64 `json:"at_ms"` // by GitHub's clock
	Swept bool  `json:"swept"`
}

// labellingSlack is how far, in milliseconds, the two accounts of one labelling may differ.
const labellingSlack = 2000

// Follows reports whether it is news, after the last one that was dealt with.
func (l Labelling) Follows(last Labelling) bool {
	if l.Swept || last.Swept {
		return l.At > last.At+labellingSlack
	}
	return l.At >= last.At-labellingSlack
}
