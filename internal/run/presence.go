package run

// Presence says whether Colony can work on a repository.
type Presence string

// The kinds of presence.
const (
	Installed Presence = "installed"
	Suspended Presence = "suspended" // by the installation's owner
	Removed   Presence = "removed"   // from the installation; or archived, deleted, or moved out of reach
	Local     Presence = "local"     // a checkout on this machine, of which GitHub is shown nothing
)

// Follow is what a change in its repository's presence does to a run. Only a suspension's own pause ends with it.
func (r Run) Follow(presence Presence) (Move, error) {
	switch {
	case presence == Removed:
		r.Work.Writing = false // GitHub can no longer be asked
		return r.Cancel("", "Colony no longer has access to the repository.")
	case presence == Suspended && !r.Stopping() && (r.State.Scheduled() || r.State == Backlogged):
		r.stop(Paused, Suspension, "The App's installation is suspended. The run carries on by itself once that is lifted.")
		return Move{Run: r, Event: "suspended"}, nil
	case presence == Installed && r.Cause == Suspension:
		return r.goOn("resumed", ""), nil
	}
	return Move{}, r.refuse("it stays so")
}
