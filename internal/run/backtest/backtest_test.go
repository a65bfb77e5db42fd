package backtest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

func TestIntervalsAndChancesAreTheTextbooks(t *testing.T) {
	for _, c := range []struct{ got, want float64 }{
		{wilson(0, 20).High, 0.1611}, {wilson(20, 20).Low, 0.8389}, {wilson(15, 20).Low, 0.5313},
		{wilson(15, 20).High, 0.8881}, {signTest(0, 5), 0.0625}, {signTest(6, 0), 0.0313}, {signTest(2, 10), 0.0386},
		{signTest(3, 3), 1}, {signTest(0, 0), 1},
	} {
		if math.Abs(c.got-c.want) > 0.0001 {
			t.Errorf("got %.4f, want %.4f", c.got, c.want)
		}
	}
}

// A row is a variant's cost for a task, in cents, and a letter for each task's outcome.
type row struct {
	name     string
	cents    money.Amount
	outcomes string
}

func resultOf(rows ...row) *Result {
	r := new(Result)
	letters := map[rune]Outcome{'S': Delivered, 'F': FalseGreen, 'r': RightlyStopped, 'w': WronglyStopped, '?': Void}
	for i := range rows[0].outcomes {
		r.Tasks = append(r.Tasks, Task{Commit: strconv.Itoa(i)})
	}
	for _, v := range rows {
		r.Variants = append(r.Variants, Variant{Name: v.name})
		for i, letter := range v.outcomes {
			r.Attempts = append(r.Attempts, Attempt{
				Commit: strconv.Itoa(i), Variant: v.name, Outcome: letters[letter], Cost: v.cents * money.Cent,
				Took: time.Duration(i+1) * time.Minute,
			})
		}
	}
	return r
}

func TestVariantsAreScoredOnTheSameTasks(t *testing.T) {
	s := resultOf(row{"a", 30, "SwFrSS"}, row{"b", 10, "SSSS?"}).Tally()[0]
	got := fmt.Sprint(s.Tasks, s.Solved, s.FalseGreen, s.RightlyStopped, s.WronglyStopped, s.Cost, s.CostPerSolved.Value,
		s.Time.Value)
	if want := "4 2 1 1 1 $1.80 $0.60 2m30s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if cost := s.CostPerSolved; cost.Low != 30*money.Cent || cost.High != Unbounded { // one sample in 16 solves none
		t.Errorf("the interval of the cost is %v", cost)
	}
}

func TestTheCheapestThatIsNotMeasurablyWorseIsRecommended(t *testing.T) {
	for _, c := range []struct{ dear, cheap, want string }{
		{"SSSSSSSS", "SSSrrrrr", "cheap"}, // five to none can be chance
		{"SSSSSSSS", "SSrrrrrr", "dear"},
		{"SSrrrrrr", "SSFFFFFF", "dear"}, // the review earns its price
		{"SSSrrrrr", "rrrrrrrr", "dear"}, // what solves nothing is no bargain
		{"rrrrrrrr", "rrrrrrrr", ""},
	} {
		if got := resultOf(row{"dear", 90, c.dear}, row{"cheap", 10, c.cheap}).Judge(nil).Recommended; got != c.want {
			t.Errorf("%s against %s recommends %q, want %q", c.cheap, c.dear, got, c.want)
		}
	}
}

func TestALaterBacktestIsComparedOnTheTasksThatBothHad(t *testing.T) {
	earlier := []*Result{
		resultOf(row{"other", 10, "SS"}), resultOf(row{"own", 10, "rSr"}), resultOf(row{"own", 10, "SSSS"}),
	}
	changes := resultOf(row{"own", 10, "SFSS"}).Judge(earlier).Changes
	const cost = 30 * money.Cent
	want := Comparison{"own", "own", 3, Difference{More: 2, Fewer: 1}, Difference{More: 1}, cost, cost}
	if len(changes) != 1 || changes[0].Comparison != want {
		t.Errorf("got %+v, want %+v", changes, want)
	}
}

func TestOnlyWhatPassedTwiceIsExpected(t *testing.T) {
	named := func(status evidence.GateStatus, passed ...string) evidence.Gates {
		return evidence.Gates{{Status: status, Tests: &evidence.Tests{AllNamed: true, PassedNames: passed}}}
	}
	expected := Expect(named(evidence.Passed, "a", "b", "flaky"), named(evidence.Failed, "a", "b"))
	plain := evidence.Gates{{Gate: evidence.Gate{Name: "test"}, Status: evidence.Passed}}
	counted := evidence.Gates{{Gate: plain[0].Gate, Status: evidence.Passed, Tests: &evidence.Tests{Passed: 2}}}
	for _, c := range []struct{ got, want []string }{
		{Unmet(Expect(counted, counted), plain), []string{"test"}}, // it is green, and ran nothing
		{Unmet(expected, named(evidence.Failed, "a", "b")), nil},
		{Unmet(expected, named(evidence.Passed, "a")), []string{"b"}}, // it was skipped
		{Unmet(expected, plain), []string{"a", "b"}},                  // the tests exited early
		{Unmet(Expect(plain, plain), evidence.Gates{{Status: evidence.Failed}}), []string{"test"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%q are unmet, want %q", c.got, c.want)
		}
	}
}
