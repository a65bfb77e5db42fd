package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local/replay"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
	"colony.example/colony/internal/ui/web"
)

type backtestRun struct {
	session
	last     int
	asked    []string
	limit    money.Amount
	dryRun   bool
	variants []replay.Variant

	began time.Time // this command's attempts
	ended int       // of those
}

func backtestCommand() *cobra.Command {
	b := &backtestRun{limit: 50 * money.Dollar}
	cmd := newCommand("backtest", b.run(b.backtest))
	b.addFlags(cmd)
	cmd.Flags().IntVar(&b.last, "last", 20, "")
	cmd.Flags().StringArrayVar(&b.asked, "variant", nil, "")
	cmd.Flags().BoolVar(&b.dryRun, "dry-run", false, "")
	moneyFlag(cmd, &b.limit, "max-budget")
	return cmd
}

// backtestJSON leaves out the diffs, which the page has.
type backtestJSON struct {
	backtest.Verdict
	ID       string             `json:"id,omitempty"`
	Tasks    []backtest.Task    `json:"tasks"`
	Dropped  []backtest.Dropped `json:"dropped"`
	Attempts []backtest.Attempt `json:"attempts"`
	Left     int                `json:"attempts_left"`
	Estimate money.Amount       `json:"estimate_micros"`
	Unboxed  bool               `json:"no_sandbox"`
	Page     string             `json:"page,omitempty"`
}

func (b *backtestRun) backtest(ctx context.Context, _ []string) error {
	test, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	var variants []backtest.Variant
	for _, v := range b.variants {
		variants = append(variants, v.Variant)
	}
	result, earlier, err := test.Unfinished(b.last, variants)
	if result != nil {
		b.print("This goes on with the backtest of %s, which has %s done.", result.Began.Format(time.DateTime),
			words.Count(len(result.Attempts), "attempt"))
	} else if err == nil {
		result, err = b.find(ctx, test)
		result.Variants, result.Version = variants, version()
	}
	if err != nil {
		return err
	}
	result.Unboxed = result.Unboxed || b.open.Tools().Sandbox.Kind() == sandbox.None
	var estimate money.Amount
	if len(result.Tasks) == 0 {
		err = errors.New("there is no task in this history: `colony doctor .` says whether its tests can run here")
	} else {
		estimate = b.estimate(result, earlier)
	}
	if err != nil || b.dryRun {
		return cmp.Or(b.conclude(result, nil, estimate, ""), err)
	}
	if asked, err := b.confirmLogin(ctx); err != nil {
		return err
	} else if !asked && !b.yes && b.interactive() {
		if err := b.consent(ctx, "Start?", true); err != nil {
			return err
		}
	}
	b.print("")
	b.began = time.Now()
	return b.finish(ctx, test, report.Backtest{Result: result}, earlier, estimate)
}

func (b *backtestRun) prepare(ctx context.Context) (*replay.Backtest, error) {
	own, err := b.checkout.Settings()
	if b.last < 1 {
		err = misuse{errors.New("--last must be at least 1")}
	}
	if _, unborn := b.checkout.Head(ctx); err != nil || unborn != nil {
		return nil, cmp.Or(err, unborn)
	}
	if len(b.asked) == 0 {
		b.asked = []string{replay.Own}
	}
	for _, argument := range b.asked {
		v, err := replay.ReadVariant(argument, own, b.checkout.Dir)
		if slices.ContainsFunc(b.variants, func(other replay.Variant) bool { return other.Name == v.Name }) {
			err = fmt.Errorf("two are called %s", v.Name)
		}
		if err != nil {
			return nil, misuse{fmt.Errorf("--variant: %w", err)}
		}
		if b.variants, b.policy = append(b.variants, v), v.Policy; !b.dryRun {
			if err := b.checkAgents(); err != nil {
				return nil, err
			}
		}
	}
	origin, _ := b.checkout.Origin(ctx, b.config) // without it, tasks are in their commits' words
	b.options.History = true
	if err := b.start(ctx); err != nil {
		return nil, err
	}
	archive := replay.Archive(b.checkout.BacktestDir(b.config.DataDir))
	return &replay.Backtest{Session: b.open, Archive: archive, Origin: origin, Own: own, Parallel: b.config.Workers}, nil
}

func (b *backtestRun) find(ctx context.Context, test *replay.Backtest) (*backtest.Result, error) {
	b.print("Looking for %s in the history, by running their tests. No model is called yet.", words.Count(b.last, "task"))
	shown := 0
	result, err := test.Find(ctx, b.last, func(found *backtest.Result) {
		for ; shown < len(found.Tasks); shown++ {
			b.print("%3d  %.7s  %s", shown+1, found.Tasks[shown].Commit, found.Tasks[shown].Title)
		}
	})
	if b.tellDropped(result.Dropped); ctx.Err() != nil {
		err = errors.New("it was stopped: the same command goes on, and remembers what the tests have shown")
	}
	return result, err
}

func (b *backtestRun) tellDropped(dropped []backtest.Dropped) {
	if len(dropped) > 0 {
		b.print("\nDropped:")
	}
	for _, why := range collect.Distinct(dropped, func(d backtest.Dropped) string { return d.Why }) {
		same := collect.Filter(dropped, func(d backtest.Dropped) bool { return d.Why == why })
		if b.print("%3d  %s, such as %.7s", len(same), why, same[0].Commit); same[0].Detail != "" && b.dryRun {
			b.print("      %s", abridge(same[0].Detail))
		}
	}
}

// estimate says what is left to pay.
func (b *backtestRun) estimate(result *backtest.Result, earlier []*backtest.Result) (total money.Amount) {
	prices, _ := price.Load(b.config.Prices) // they have been checked
	basis, unknown := "by earlier backtests", ""
	for _, v := range b.variants {
		each, measured := v.Estimate(prices, append([]*backtest.Result{result}, earlier...))
		if !measured && each == 0 {
			unknown += fmt.Sprintf(" That leaves out %s, whose model's price is not known.", v.Name)
		} else if !measured {
			basis = "by a rough guess from the models' prices"
		}
		for _, task := range result.Tasks {
			if result.Attempt(task.Commit, v.Name) == nil {
				total += each
			}
		}
	}
	attempts := words.Count(result.Left(), "attempt")
	if total == 0 && unknown != "" {
		b.print("\nThe cost of %s is not known until some have run. The cap is %s.", attempts, b.limit)
	} else {
		b.print("\n%s would cost about %s, %s.%s The cap is %s.", attempts, total, basis, unknown, b.limit)
	}
	return total
}

// Ended implements replay.Watcher.
func (b *backtestRun) Ended(a backtest.Attempt, r *backtest.Result) {
	b.ended++
	done, left := len(r.Attempts), r.Left()
	line := fmt.Sprintf("%3d/%d  %.7s  %s: %s, %s", done, done+left, a.Commit, a.Variant, a.Outcome, a.Cost)
	if left > 0 {
		line += fmt.Sprintf("  (about %s and %s to go)",
			message.Duration(time.Since(b.began)*time.Duration(left)/time.Duration(b.ended)),
			r.Spent()*money.Amount(left)/money.Amount(done))
	}
	if b.print("%s", line); a.Outcome == backtest.Void {
		b.print("      %s", abridge(a.Why))
	}
}

// Waiting implements replay.Watcher.
func (b *backtestRun) Waiting(reason string) { b.say("%s", reason) }

func (b *backtestRun) finish(
	ctx context.Context, test *replay.Backtest, shown report.Backtest, earlier []*backtest.Result, estimate money.Amount,
) error {
	stopped := test.Run(ctx, shown.Result, b.variants, b.limit, b)
	shown.Verdict = shown.Judge(earlier)
	b.print("")
	b.tables(shown.Table())
	b.print("")
	for _, sentence := range shown.Conclusions() {
		b.say("%s", sentence)
	}
	var page bytes.Buffer
	spent, err := test.Spent(ctx, shown.Result, b.limit)
	err = cmp.Or(err, web.WriteBacktest(&page, shown, b.secrets),
		os.WriteFile(test.Page(shown.Result), page.Bytes(), 0o600))
	if err != nil {
		return errors.Join(stopped, err)
	}
	b.print("It has spent %s. Each change is beside the real one in %s", spent, test.Page(shown.Result))
	b.share(context.WithoutCancel(ctx), test, shown.Result)
	switch left := words.Count(shown.Left(), "attempt"); {
	case errors.Is(stopped, replay.ErrCapped):
		b.print("\nThe cap of %s left %s. To go on, give the same command a higher --max-budget.", b.limit, left)
		stopped = errSaid
	case ctx.Err() != nil:
		b.print("\nIt was stopped with %s left. The same command goes on, and repeats no finished call.", left)
		stopped = errSaid
	}
	return cmp.Or(b.conclude(shown.Result, earlier, estimate, test.Page(shown.Result)), stopped)
}

// share gives the checkout's backtests to the server on this machine, if it has the repository.
func (b *backtestRun) share(ctx context.Context, test *replay.Backtest, result *backtest.Result) {
	switch shared, err := test.Share(ctx, b.config); {
	case err != nil:
		b.print("The server's dashboard was not given it: %v.", err)
	case shared:
		b.print("The server's dashboard has it too, under Backtests.")
	default:
		b.print("To show it on a server's dashboard, add %s there under Backtests.", test.File(result))
	}
}

func (b *backtestRun) conclude(
	r *backtest.Result, earlier []*backtest.Result, estimate money.Amount, page string,
) error {
	out := backtestJSON{
		Verdict: r.Judge(earlier), Tasks: slices.Clone(r.Tasks), Dropped: r.Dropped,
		Attempts: append([]backtest.Attempt{}, r.Attempts...), Left: r.Left(), Estimate: estimate, Page: page,
		Unboxed: r.Unboxed,
	}
	if page != "" {
		out.ID = r.ID
	}
	for i := range out.Tasks {
		out.Tasks[i].Diff, out.Tasks[i].Expected = "", nil
	}
	for i := range out.Attempts {
		out.Attempts[i].Diff = ""
	}
	return b.result(out)
}
