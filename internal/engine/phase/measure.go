package phase

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
)

// onlyChecks names the gates that leave nothing for a later one.
var onlyChecks = regexp.MustCompile(`(?i)^(lint|vet|fmt|format|type-?check|test|unit|integration|e2e|verification)`)

// measure returns the results of gates and criteria on a commit, or only setup's if that fails there.
// It runs every gate that has no stored result, also after a red one, so that one fix sees all that is wrong.
func (a *attempt) measure(ctx context.Context, commit run.Commit, gates []evidence.Gate, criteria []evidence.Criterion) ([]evidence.GateResult, []evidence.CriterionResult, error) {
	results := make([]evidence.GateResult, len(gates))
	var toRun []int
	for i, g := range slices.Backward(gates) {
		known, err := a.knownResult(ctx, commit, g)
		if err != nil {
			return nil, nil, err
		}
		// A build is run again for what follows it, which may need its files.
		if known == nil || (len(toRun)+len(criteria) > 0 && !onlyChecks.MatchString(g.Name)) {
			toRun = slices.Insert(toRun, 0, i)
		} else {
			results[i] = *known
			a.logf("%s: %s, in an earlier run on the files of %.7s\n\n", g.Name, known.Describe(), commit.SHA)
		}
	}
	if len(toRun)+len(criteria) == 0 {
		return results, nil, nil
	}
	a.logf("# On %.7s\n\n", commit.SHA)
	c, setup, err := a.setUpFresh(ctx, commit)
	if err != nil || setup.Status != evidence.Passed {
		return []evidence.GateResult{setup}, nil, err
	}
	c.untouched = a.run.Policy.Build.Setup == ""
	err = inTurn(ctx, a, c, commit, toRun, func(b box, surroundings sandbox.Command, i int) (err error) {
		if results[i], err = a.runGate(ctx, b, gates[i], surroundings, true); err != nil || !a.stands(commit, results[i]) {
			return err
		}
		return a.Store.SaveGateResult(ctx, a.gateKey(commit, gates[i]), results[i])
	})
	if err != nil {
		return nil, nil, err
	}
	c.untouched = c.untouched && len(toRun) == 0
	met, err := a.runCriteria(ctx, c, commit, criteria)
	return results, met, err
}

// stands reports whether a result can be used again. Red on a change cannot: running it again is how a flaky gate shows.
func (a *attempt) stands(commit run.Commit, result evidence.GateResult) bool {
	return result.Status == evidence.Passed || (commit.Tree == a.run.Work.MergeBase.Tree && !couldNotRun(result))
}

func (a *attempt) gateKey(commit run.Commit, g evidence.Gate) record.GateKey {
	reach := append([]string{string(a.Sandbox.Kind()), a.Sandbox.Installed()}, a.run.Policy.AllowedHosts...)
	for _, s := range a.submodules() {
		reach = append(reach, "submodule "+s.Path)
	}
	for _, grant := range a.grants() {
		if a.run.Work.Granted {
			reach = append(reach, "grant "+grant.Name+grant.Sibling)
		}
	}
	return record.GateKey{RepoID: a.change.Repo.ID, Tree: commit.Tree, Gate: g, Checks: a.run.Policy.Build, Reach: reach, Base: a.run.Work.MergeBase.SHA}
}

func (a *attempt) knownResult(ctx context.Context, commit run.Commit, g evidence.Gate) (*evidence.GateResult, error) {
	result, sameBase, err := a.Store.GateResult(ctx, a.gateKey(commit, g))
	firstAsked := a.run.Phase == run.PreparePhase || (len(g.Paths) > 0 && a.run.Work.Verification == nil)
	switch {
	case result == nil || !a.stands(commit, *result):
		return nil, err
	case firstAsked && result.Against([]evidence.GateResult{*result}).Status == evidence.Unverified:
		return nil, nil // a red gate that no test explains may be this machine's fault, and mended by now
	case !sameBase && (strings.Contains(g.Command, "COLONY_") || a.mirror.Mentions(ctx, commit, baseVariable, changedVariable)):
		return nil, nil // it may have checked only what differed from that other base
	}
	return result, nil
}
