package run

import "testing"

func TestARemarkInAThreadWaitsUntilAReplyHasSeenIt(t *testing.T) {
	first, second, ours := Comment{Key: "1", Author: "a"}, Comment{Key: "2", Author: "a"}, Comment{Author: "colony[bot]"}
	for name, c := range map[string]struct {
		remark   Remark
		answered int
		comments []Comment
		waits    bool
	}{
		"read before its webhook came": {Remark{Key: "2"}, 2, []Comment{first, second, ours}, false},
		"written while Colony replied": {Remark{Key: "2"}, 1, []Comment{first, second, ours}, true},
		"in place of a deleted one":    {Remark{Key: "2"}, 2, []Comment{first, ours, second}, true},
		"not yet listed":               {Remark{Key: "2"}, 2, []Comment{first, ours}, true},
		"an edit":                      {Remark{Key: "1-edit-9", Passive: true}, 1, []Comment{first, ours}, true},
	} {
		r := Run{Flow: ReviseFlow, Request: Request{Remarked: true}}
		r.Work.Answered, c.remark.Thread = map[int64]int{1: c.answered}, 1
		r.note(c.remark)
		r.Inform(Reading{Threads: []Thread{{ID: 1, Comments: c.comments}}})
		r.Informed().record(&r)
		if waits := len(r.Work.Pending()) > 0; waits != c.waits {
			t.Errorf("%s: it waits: %t", name, waits)
		}
	}
}
