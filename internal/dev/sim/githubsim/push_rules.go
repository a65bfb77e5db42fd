package githubsim

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
)

// PushRules is a ruleset about pushes. Its patterns are regular expressions that must match, or empty.
type PushRules struct {
	NoCreation, NoUpdate             bool
	BranchName, Message, AuthorEmail string
	AppBypasses                      bool
}

type pushRuleset struct {
	PushRules
	id      int64
	pattern string
}

// AddPushRules adds a ruleset for the branches that match a pattern such as "**".
func (r *Repo) AddPushRules(pattern string, rules PushRules) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.pushRulesets = append(r.pushRulesets, pushRuleset{PushRules: rules, id: r.server.nextID(), pattern: pattern})
}

func (r *Repo) pushRulesOf(branch string) []pushRuleset {
	return filter(r.pushRulesets, func(s pushRuleset) bool { return doublestar.MatchUnvalidated(s.pattern, branch) })
}

func (r *Repo) checkPushRules(u refUpdate) error {
	branch, _ := u.branch()
	for _, s := range r.pushRulesOf(branch) {
		commits, err := r.commitsAdded(u)
		if err != nil {
			return err
		}
		if reason := s.violation(branch, u.creates(), commits); reason != "" && !s.AppBypasses {
			return Rules{}.refusal(http.StatusUnprocessableEntity, reason)
		}
	}
	return nil
}

func (s PushRules) violation(branch string, creates bool, commits []commit) string {
	misses := func(pattern, text string) bool { return !regexp.MustCompile(pattern).MatchString(text) }
	switch {
	case creates && s.NoCreation:
		return "Cannot create ref due to creations being restricted."
	case !creates && s.NoUpdate:
		return "Cannot update this protected ref."
	case creates && misses(s.BranchName, branch):
		return "Branch name must match a given regex pattern: " + s.BranchName
	case slices.ContainsFunc(commits, func(c commit) bool { return misses(s.Message, c.message) }):
		return "Commit message must match a given regex pattern: " + s.Message
	case slices.ContainsFunc(commits, func(c commit) bool { return misses(s.AuthorEmail, c.author.Email) }):
		return "Commit author email address must match a given regex pattern: " + s.AuthorEmail
	}
	return ""
}

type patternRuleJSON struct {
	Operator string `json:"operator"`
	Pattern  string `json:"pattern"`
}

func (r *Repo) pushRulesJSON(branch string) (list []ruleJSON) {
	for _, s := range r.pushRulesOf(branch) {
		add := func(when bool, kind, pattern string) {
			rule := ruleJSON{Type: kind, SourceType: "Repository", Source: r.FullName(), RulesetID: s.id}
			if pattern != "" {
				rule.Parameters = mustMarshal(patternRuleJSON{"regex", pattern})
			}
			if when {
				list = append(list, rule)
			}
		}
		add(s.NoCreation, "creation", "")
		add(s.NoUpdate, "update", "")
		add(s.BranchName != "", "branch_name_pattern", s.BranchName)
		add(s.Message != "", "commit_message_pattern", s.Message)
		add(s.AuthorEmail != "", "commit_author_email_pattern", s.AuthorEmail)
	}
	return list
}

type rulesetJSON struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Source      string `json:"source"`
	Enforcement string `json:"enforcement"`
	Bypass      string `json:"current_user_can_bypass"`
}

func getRuleset(c *call) (*reply, error) {
	id, _ := strconv.ParseInt(c.params["ruleset_id"], 10, 64)
	found := rulesetJSON{
		ID: id, Name: fmt.Sprint("Ruleset ", id), Source: c.repo.FullName(), Enforcement: "active", Bypass: "never",
	}
	if slices.ContainsFunc(c.repo.pushRulesets, func(s pushRuleset) bool { return s.id == id && s.AppBypasses }) {
		found.Bypass = "always"
	}
	return jsonReply(http.StatusOK, found), nil
}
