package command

import "testing"

func TestWhatCodeCanTellOfPlainWords(t *testing.T) {
	addressed, question, courtesy := Speech{Addressed: true}, Speech{Question: true}, Speech{Courtesy: true}
	for words, want := range map[string]Speech{
		"@colony rename it":                  addressed,
		"Over to you, @Colony[bot].":         addressed,
		"@colony-two rename it":              {ToOthers: true},
		"@colony/reviewers have a look":      {ToOthers: true},
		"cc @ann":                            {ToOthers: true},
		"/retest":                            {ToOthers: true},
		"/usr/bin/env is not there":          {},
		"Do as @ann says":                    {},
		"> @colony do it\n\nNo.":             {},
		"`@colony` is its name":              {},
		"Write to help@colony.dev":           {},
		"why?":                               question,
		"Hm, why a map? Is it faster?":       question,
		"Why is `a.b` nil?":                  question,
		"> a comma\n\nWhat for?":             question,
		"@colony does it handle nil?":        {Addressed: true, Question: true},
		"Will this break callers?":           question,
		"Doesn't that leak?":                 question,
		"Could you rename it?":               {},
		"Why not use a map?":                 {},
		"What about nil?":                    {},
		"Rename it. Why was it so long?":     {},
		"Is this right?\n```suggestion\n```": {},
		"LGTM":                               courtesy,
		"Looks good to me 🚀":                 courtesy,
		"👍":                                  courtesy,
		"+1":                                 courtesy,
		"Thanks a lot!\r\n":                  {Courtesy: true, Thanks: true},
		"Thanks, but rename it":              {Thanks: true},
		"Thanks. Fix this":                   {Thanks: true},
		"Good, now `rm x`":                   {},
		"Not good":                           {},
		"Done?":                              {},
		"👎":                                  {},
		"Agreed, do it":                      {},
		"yes":                                {},
		"fix this":                           {},
	} {
		if got := Listen(words, "colony"); got != want {
			t.Errorf("%q is %+v, want %+v", words, got, want)
		}
	}
}

func TestAMentionWithOnlyACommandIsThatCommand(t *testing.T) {
	for words, want := range map[string]Verb{
		"@colony review": Review, "@colony, please fix CI!": FixCI, "@colony merge please": Merge,
		"@colony do not merge": "", "@colony merge?": "", "@colony answer": "", "@ann @colony merge": "",
	} {
		var got Verb
		if c := Listen(words, "colony").Command; c != nil {
			got = c.Verb
		}
		if got != want {
			t.Errorf("%q is %q, want %q", words, got, want)
		}
	}
}

func TestWordsThatAreNoCommandAreSaidToColony(t *testing.T) {
	for line, said := range map[string]bool{
		"/colony make it louder": true, "/colony why?": true,
		"/colony biuld": false, "/colony biuld please": false, "/colony bugdet 25": false, "/colony biuld --base x": false,
	} {
		if c := Parse(line)[0]; (c.Verb == Say) != said || (c.Problem == "") != said {
			t.Errorf("%q is %+v", line, c)
		}
	}
}

func TestWordsThatMayHoldAMerge(t *testing.T) {
	for words, want := range map[string]bool{
		"Don’t merge yet": true, "@colony wait": true, "This should not be merged.": true, "Let's hold off.": true,
		"Merge the two loops.": false, "It should wait for the lock.": false,
	} {
		if got := AsksToWait(words); got != want {
			t.Errorf("%q: %t", words, got)
		}
	}
}
