package githubsim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// nest puts a value at the end of a chain of objects with one field each.
func nest[T any](value T, fields ...string) json.RawMessage {
	data := mustMarshal(value)
	for _, field := range slices.Backward(fields) {
		data = fmt.Appendf(nil, "{%q:%s}", field, data)
	}
	return data
}

type pageInfoJSON struct {
	HasNextPage bool    `json:"hasNextPage"`
	EndCursor   *string `json:"endCursor"`
}

type threadPageJSON struct {
	PageInfo pageInfoJSON     `json:"pageInfo"`
	Nodes    []threadNodeJSON `json:"nodes"`
}

type threadNodeJSON struct {
	IsResolved        bool       `json:"isResolved"`
	ResolvedBy        *loginJSON `json:"resolvedBy"`
	IsOutdated        bool       `json:"isOutdated"`
	Path              string     `json:"path"`
	Line              *int       `json:"line"`
	StartLine         *int       `json:"startLine"`
	OriginalLine      *int       `json:"originalLine"`
	OriginalStartLine *int       `json:"originalStartLine"`

	Opening  nodesJSON[openingJSON]     `json:"opening"`
	Comments nodesJSON[commentNodeJSON] `json:"comments"`
}

type nodesJSON[T any] struct {
	Nodes []T `json:"nodes"`
}

type openingJSON struct {
	DiffHunk    string              `json:"diffHunk"`
	IsMinimized bool                `json:"isMinimized"`
	Reactions   nodesJSON[voteJSON] `json:"reactions"`
}

type voteJSON struct {
	User loginJSON `json:"user"`
}

func (t *thread) nodeJSON() threadNodeJSON {
	node := threadNodeJSON{
		IsResolved: t.resolved, IsOutdated: t.outdated(), Path: t.opening.Path,
		OriginalLine: orNull(t.opening.Line), OriginalStartLine: orNull(t.opening.StartLine),
	}
	if !node.IsOutdated {
		node.Line, node.StartLine = node.OriginalLine, node.OriginalStartLine
	}
	if t.resolved {
		node.ResolvedBy = &loginJSON{t.resolver}
	}
	opening := openingJSON{DiffHunk: t.hunk}
	opening.Reactions.Nodes = each(t.downvoters, func(login string) voteJSON { return voteJSON{loginJSON{login}} })
	node.Opening.Nodes = []openingJSON{opening}
	node.Comments.Nodes = each(t.comments[:min(len(t.comments), commentsPerThread)], (*threadComment).nodeJSON)
	return node
}

type loginJSON struct {
	Login string `json:"login"`
}

type queueJSON struct {
	ID     string `json:"id"`
	Queued bool   `json:"isInMergeQueue"`
}

type progressJSON struct {
	HasQueue       bool    `json:"isMergeQueueEnabled"`
	ReviewDecision *string `json:"reviewDecision"`
	Timeline       struct {
		Nodes []datedEventJSON `json:"nodes"`
	} `json:"timelineItems"`
}

func (p *pull) progressJSON() progressJSON {
	progress := progressJSON{HasQueue: p.rules().MergeQueue, ReviewDecision: orNull(p.reviewDecision())}
	if progress.Timeline.Nodes = []datedEventJSON{}; p.readied != nil {
		progress.Timeline.Nodes = []datedEventJSON{{*p.readied}}
	}
	return progress
}

type commentNodeJSON struct {
	ID      int64     `json:"fullDatabaseId,string"`
	Body    string    `json:"body"`
	Created time.Time `json:"createdAt"`
	Edited  null      `json:"lastEditedAt"`
	Author  actorJSON `json:"author"`
}

type actorJSON struct {
	Type  string `json:"__typename"`
	Login string `json:"login"` // a bot's without its suffix, unlike in the REST API
}

func actorOf(login string) actorJSON {
	if slug, isBot := strings.CutSuffix(login, botSuffix); isBot {
		return actorJSON{Type: "Bot", Login: slug}
	}
	return actorJSON{Type: "User", Login: login}
}

func (c *threadComment) nodeJSON() commentNodeJSON {
	return commentNodeJSON{ID: c.id, Body: c.body, Created: c.created, Author: actorOf(c.review.Author)}
}

type closingJSON struct {
	Closed   bool  `json:"closed"`
	Merged   *bool `json:"merged,omitempty"`
	Timeline struct {
		Nodes []closedEventJSON `json:"nodes"`
	} `json:"timelineItems,omitzero"`
}

type closedEventJSON struct {
	Actor  actorJSON   `json:"actor"`
	Closer *closerJSON `json:"closer"`
}

type closerJSON struct {
	Type string `json:"__typename"`
}

func (i *Issue) closingJSON() closingJSON {
	closing := closingJSON{Closed: i.closed != nil}
	switch {
	case i.pull != nil:
		closing.Merged = new(i.pull.merge != nil)
	case i.closure != nil:
		closing.Timeline.Nodes = []closedEventJSON{i.closure.eventJSON()}
	default:
		closing.Timeline.Nodes = []closedEventJSON{}
	}
	return closing
}

func (c *closure) eventJSON() closedEventJSON {
	event := closedEventJSON{Actor: actorOf(c.actor)}
	if c.byMerge {
		event.Closer = &closerJSON{Type: "PullRequest"}
	}
	return event
}

type editedJSON struct {
	LastEditedAt *time.Time `json:"lastEditedAt"`
	Timeline     struct {
		Nodes []datedEventJSON `json:"nodes"`
	} `json:"timelineItems"`
}

type datedEventJSON struct {
	CreatedAt time.Time `json:"createdAt"`
}

func (i *Issue) editedJSON() editedJSON {
	edited := editedJSON{LastEditedAt: i.lastEdited}
	renames := filter(i.events, func(e issueEvent) bool { return e.kind == "renamed" })
	edited.Timeline.Nodes = each(renames[max(0, len(renames)-1):], func(e issueEvent) datedEventJSON {
		return datedEventJSON{e.created}
	})
	return edited
}

type editorsJSON struct {
	Title        string                 `json:"title"`
	Body         string                 `json:"body"`
	LastEditedAt *time.Time             `json:"lastEditedAt"`
	Editor       *actorJSON             `json:"editor"`
	Timeline     nodesJSON[renamedJSON] `json:"timelineItems"`
}

type renamedJSON struct {
	datedEventJSON
	Actor actorJSON `json:"actor"`
}

func (i *Issue) editorsJSON() editorsJSON {
	edited := editorsJSON{Title: i.title, Body: i.body, LastEditedAt: i.lastEdited}
	if i.lastEdited != nil {
		edited.Editor = new(actorOf(i.editor))
	}
	renames := filter(i.events, func(e issueEvent) bool { return e.kind == "renamed" })
	edited.Timeline.Nodes = each(renames[max(0, len(renames)-1):], func(e issueEvent) renamedJSON {
		return renamedJSON{datedEventJSON{e.created}, actorOf(e.actor)}
	})
	return edited
}

type refUpdateRuleJSON struct {
	Signatures     bool     `json:"requiresSignatures"`
	Approvals      int      `json:"requiredApprovingReviewCount"`
	RequiredChecks []string `json:"requiredStatusCheckContexts"`
	ResolveThreads bool     `json:"requiresConversationResolution"`
}

// classicJSON is null for a ruleset.
func (r Rules) classicJSON() *refUpdateRuleJSON {
	if !r.Classic {
		return nil
	}
	return &refUpdateRuleJSON{
		Signatures: r.Signatures, Approvals: r.Approvals,
		RequiredChecks: append([]string{}, r.RequiredChecks...), ResolveThreads: r.ResolveThreads,
	}
}
