package phase

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

const maxSlug = 40

// branchStems are the ways in which the name of one of the branches can begin.
// The second is for a repository with a branch such as "colony", under which git can have no others.
func (a *attempt) branchStems() [2]string {
	stem := a.run.Policy.BranchPrefix + a.numbered("%d-")
	return [2]string{stem, strings.ReplaceAll(stem, "/", "-")}
}

// branchName is a build's first choice.
func (a *attempt) branchName(branches map[string]run.Commit) string {
	stems, rest := a.branchStems(), a.slug()
	if a.run.Work.SideBranch {
		rest += "-" + slug.Make(a.run.Work.BaseBranch)
	}
	for folder := path.Dir(stems[0] + rest); folder != "."; folder = path.Dir(folder) {
		if _, isBranch := branches[folder]; isBranch {
			return stems[1] + rest
		}
	}
	return stems[0] + rest
}

// isTaken reports whether there is a branch of a name, or under it.
func isTaken(name string, branches map[string]run.Commit) bool {
	for other := range branches {
		if other == name || strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

// numbered formats the number. Work that was asked for in a terminal may have none.
func (a *attempt) numbered(format string) string {
	if a.change.Number <= 0 {
		return ""
	}
	return fmt.Sprintf(format, a.change.Number)
}

func (a *attempt) slug() string {
	words := slug.Make(a.run.Request.Title)
	if len(words) > maxSlug {
		words = words[:max(strings.LastIndex(words[:maxSlug+1], "-"), 0)]
	}
	return cmp.Or(words, "issue")
}

// checkPush finds what would make the run's push impossible, and whether its commits must be signed.
func (a *attempt) checkPush(ctx context.Context, branches map[string]run.Commit) error {
	work, repo := &a.run.Work, a.change.Repo
	if !a.run.MayPush() || work.Fork {
		return nil
	}
	if err := a.checkPermissions(ctx); err != nil {
		return err
	}
	push := pr.PlannedPush{Branch: work.Branch, Merges: work.Merging(), Email: work.Author.Email, Message: a.titleMessage()}
	if push.Creates = a.run.Flow == run.BuildFlow; push.Creates {
		push.Branch = a.branchName(branches)
	}
	rules, err := a.Signer.PushRules(ctx, repo, push.Branch)
	if err != nil {
		return err
	}
	onBase, err := a.Signer.Rules(ctx, repo, work.BaseBranch)
	if err != nil {
		return err
	}
	push.Signed = onBase.Signatures || rules.Signatures
	if obstacle := rules.Obstacle(push); obstacle != "" {
		return halt(run.NotReady, "%s", obstacle)
	}
	if work.Signed, work.MessageRules = push.Signed, rules.Messages; !work.Signed {
		return nil
	}
	return a.trySigning(ctx)
}

// checkPermissions looks for those without which no work can be delivered.
func (a *attempt) checkPermissions(ctx context.Context) error {
	installed, ok := a.Source.(installation)
	if !ok {
		return nil
	}
	lacking, err := installed.LackingPermissions(ctx, a.change.Repo)
	for _, needed := range []string{"contents: write", "pull_requests: write", "checks: write"} {
		if slices.Contains(lacking, needed) {
			return halt(run.NotReady, "The App's installation lacks the permission `%s`, so Colony could not deliver any work. An owner can grant it.", needed)
		}
	}
	return err
}

// titleMessage is a commit message in a person's words, for rules that the agents' words do not meet.
func (a *attempt) titleMessage() string {
	return a.commitMessage(a.run.Request.Title, "", nil)
}
