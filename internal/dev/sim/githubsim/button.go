package githubsim

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// CheckAction is a button on a check run.
type CheckAction struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

const maxActions = 3

func checkActions(actions []CheckAction) error {
	if len(actions) > maxActions {
		return tooManyItems(maxActions, len(actions))
	}
	fits := func(text string, limit int) bool { return text != "" && utf8.RuneCountInString(text) <= limit }
	for _, a := range actions {
		if !fits(a.Label, 20) || !fits(a.Identifier, 20) || !fits(a.Description, 40) {
			return invalid("CheckRun", "actions")
		}
	}
	return nil
}

type requestedActionEvent struct {
	checkRunEvent
	RequestedAction requestedActionJSON `json:"requested_action"`
}

type requestedActionJSON struct {
	Identifier string `json:"identifier"`
}

// ClickCheckAction presses a button on one of the App's check runs.
func (r *Repo) ClickCheckAction(login string, checkID int64, identifier string) (Delivery, error) {
	return r.server.tryAsPerson(func() error {
		run, err := r.checkRun(checkID)
		if err != nil {
			return fmt.Errorf("finding check run %d: %w", checkID, err)
		}
		if !run.isOwn() || !slices.ContainsFunc(run.Actions, func(a CheckAction) bool { return a.Identifier == identifier }) {
			return fmt.Errorf("check run %q has no button %q", run.Name, identifier)
		}
		event := checkRunEvent{r.envelope(login, "requested_action"), run.json()}
		r.server.emit("check_run", requestedActionEvent{event, requestedActionJSON{identifier}})
		return nil
	})
}
