package stories

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/money"
)

func TestTheRecordsOfAMonthFromTheCommandLine(t *testing.T) {
	w := newWorld(t, setting{stopClock: true})
	w.printed(w.command("status"), 0, "There are no runs yet.")
	w.build()
	must(w.repo.MergePullRequest(maintainer, w.expectPull().Number))
	w.on(plan, says(answer{Status: "blocked", Summary: "No. " + hostileText}))
	failing := w.watch(w.repo.OpenIssue(maintainer, "Shout "+hostileText, "In `greet.sh`."))
	failing.Label(maintainer, "colony")
	w.settle()
	failing.expectComment("No.")

	var all, merged money.Amount
	err := w.database().QueryRow(`SELECT sum(cost), sum(cost) FILTER (WHERE run_id = 1) FROM ledger`).Scan(&all, &merged)
	if err != nil || merged == 0 || merged == all {
		t.Fatalf("the runs cost %d, and the first %d (%v)", all, merged, err)
	}
	metrics := w.newGuest(w.colony.URL).get("/metrics", http.StatusOK, `colony_runs{state="blocked"} 1`,
		`colony_deliveries_total{code="202"}`,
		`colony_phase_seconds_count{phase="plan",result="finished"} 2`,
		fmt.Sprint("colony_spend_today_dollars ", float64(all)/1e6)).source
	w.dateOutcomes()
	const ledger = "ledger --month " + storyMonth + " "
	for _, c := range []struct {
		args string
		code int
		says []string
	}{
		{
			"status", 0, []string{
				"Needs a person", "2 acme/greeter#3 build obstacle", "Ended", "1 acme/greeter#1 build merged " + merged.String(),
			},
		},
		{
			"show 1", 0, []string{
				"Greet by name", "The pull request was merged.", "It has spent " + merged.String() + " of $15.00", "test passed",
				"GO: It is ready.", "entered the backlog maintainer backlogged",
			},
		},
		{"show 2", 0, []string{"No. <img"}},
		{"show 1 --phase verify", 0, []string{"tests/name.sh", `+echo "Hello, $1"`}},
		{"show 2 --phase plan", 0, []string{"# Your job: plan", `"status":"blocked"`}},
		{"show 9", 1, []string{"there is no run 9"}},
		{"stats", 0, []string{"The last 2 runs", "Success rate 50%", "First-pass approval 100%", "plan obstacle 1"}},
		{"stats --last 1 --phase plan", 0, []string{"Success rate 0%", "plan 1 0 " + (all - merged).String()}},
		{
			ledger + "--repo ACME/greeter", 0,
			[]string{"merged 1", "failed runs included " + all.String(), "merged pull request " + merged.String()},
		},
		{ledger + "--format markdown", 0, []string{"| Total spend | " + all.String() + " |"}},
		{ledger + "--format csv", 0, []string{fmt.Sprintf("Total spend,Value,%.6f", float64(all)/1e6)}},
		{ledger + "--json", 0, []string{fmt.Sprintf(`"spend_per_merged_pr_microdollars":%d,`, all)}},
		{"ledger --month 2020-01", 0, []string{"January 2020", "Total spend $0.00"}},
		{"ledger --month soon", 2, []string{"is not a month"}},
		{"ledger --repo acme/other", 1, []string{"knows no repository"}},
	} {
		out := w.printed(w.command(strings.Fields(c.args)...), c.code)
		w.expectText(c.args, strings.Join(strings.Fields(out), " "), c.says...)
		w.expectNoText(c.args, out, "\x1b", "\u202e")
	}
	for _, args := range [][]string{{"status"}, {"show", "2"}, {"show", "2", "--phase", "plan"}, {"stats"}} {
		if out := w.printed(w.command(append(args, "--json")...), 0); !json.Valid([]byte(out)) {
			t.Errorf("%q prints no JSON:\n%s", args, out)
		}
	}
	file := filepath.Join(t.TempDir(), "month.html")
	w.printed(w.command("report", "--month", storyMonth, "-o", file), 0, "Wrote")
	page := string(must(os.ReadFile(file)))
	w.expectOnlyText("the report", page)
	w.expectText("the report", page, all.String(), "<svg")
	w.expectNoText("the report", page, "href=", `src="`, "url(", "<script")

	w.expectNoText("the metrics", metrics, "acme", "greeter", maintainer, fmt.Sprint(w.repo.ID))
	metricName := regexp.MustCompile(`colony_\w+`)
	for _, name := range metricName.FindAllString(string(must(os.ReadFile("../../../deploy/alerts.yml"))), -1) {
		if !slices.Contains(metricName.FindAllString(metrics, -1), name) {
			t.Errorf("an alert watches %s, which does not exist", name)
		}
	}
	for _, described := range regexp.MustCompile(`# TYPE (colony_\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(string(must(os.ReadFile("../../../docs/reference/server.md"))), "`"+described[1]+"`") {
			t.Errorf("docs/reference/server.md lacks %s", described[1])
		}
	}
	w.expectText("the log", w.log.String(), `"msg":"plan finished","run":2,"repository":"acme/greeter"`)

	// Retention takes the long texts of what has ended, and the files, and no figure.
	month := time.UnixMilli(w.count(`SELECT max(day_ms) FROM spend`)).UTC().Format("2006-01")
	figures := func() string {
		return w.printed(w.command("ledger", "--json", "--month", month), 0) + w.printed(w.command("stats", "--json"), 0)
	}
	before, db := figures(), w.database()
	w.stop()
	must(db.Exec(`UPDATE inbox SET handled_ms = 1`))
	if must(must(db.Exec(`UPDATE conversation SET saved_ms = 1`)).RowsAffected()) == 0 {
		t.Fatal("there is no conversation to remove")
	}
	w.config.Retention = time.Millisecond
	w.start()
	w.await("the old data to go", func() bool {
		var left int
		err := db.QueryRow(`SELECT (SELECT count(*) FROM artifact WHERE run_id = 1) + (SELECT count(*) FROM conversation) +
			(SELECT count(*) FROM inbox WHERE handled_ms = 1)`).Scan(&left)
		return err == nil && left == 0
	})
	w.settle()
	for _, folder := range []string{"mirrors/*.git", "checkouts/*", "caches/*"} {
		if left := must(filepath.Glob(filepath.Join(w.config.DataDir, folder))); len(left) > 0 {
			t.Errorf("%q are left", left)
		}
	}
	if after := figures(); after != before {
		t.Errorf("the figures were\n%s\nand are now\n%s", before, after)
	}
	g := w.signedIn()
	g.get("/runs/1", http.StatusOK, "This run "+merged.String())
	g.get("/runs/1/calls/1", http.StatusOK, "past the time")
	g.get("/runs/2/calls/5", http.StatusOK, "# Your job: plan")
}

func TestABackupOfARunningServerCarriesOnElsewhere(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(review, hangs(), says(approval))
	w.labelledIssue()
	w.awaitCall(review, 1)
	file := filepath.Join(t.TempDir(), "nightly copy.db")
	w.printed(w.command("backup", file), 0, "Wrote")
	w.printed(w.command("backup", file), 1, "overwrites nothing")
	if info := must(os.Stat(file)); info.Mode() != 0o600 {
		t.Errorf("the backup has mode %v", info.Mode())
	}
	w.stop()
	w.printed(w.command("restore", file), 1, "already holds data")

	w.config.DataDir = filepath.Join(filepath.Dir(w.config.DataDir), "elsewhere")
	w.printed(w.command("backup"), 1, "no database to back up")
	whole := must(os.ReadFile(file))
	for _, damaged := range [][]byte{nil, []byte("notes"), whole[:len(whole)/2]} {
		if err := os.WriteFile(file+".bad", damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		w.printed(w.command("restore", file+".bad"), 1, "is not a whole backup")
	}
	w.printed(w.command("restore", file), 0, "Restored.")
	w.start()
	w.settle()
	w.expectPull("at most $") // the request that was in flight stays in the ledger
	w.expectCalls(plan, implement, review, review, decide)
}

func TestTheDoctorNamesEachFaultAndItsFix(t *testing.T) {
	needBubblewrap(t)
	testenv.Program(t, "git-lfs")
	w := newWorld(t, setting{})
	agents := t.TempDir()
	err := os.WriteFile(filepath.Join(agents, "claude"), []byte("#!/bin/sh\necho '2.1.0 (Claude Code)'\n"), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	doctor := func(setting string, code int, texts ...string) string {
		t.Helper()
		cmd := w.command("doctor")
		cmd.Env = append(cmd.Env, "PATH="+agents+":/usr/bin:/bin", setting)
		return w.printed(cmd, code, texts...)
	}
	doctor("", 0, "✓ git: git version", "✓ sandbox: A command ran in bwrap.",
		"✓ claude: Version 2.1.0", "✓ ANTHROPIC_API_KEY",
		"colony.db can be read and written", "✓ permissions", "✓ events", "✓ installation: acme.")
	w.hub.Withhold(w.hub.Owner, "checks")
	out := doctor("ANTHROPIC_API_KEY=an-expired-key", 1, "not ready", "The provider rejects it. Fix:",
		"acme has not granted checks: write. Fix:")
	w.expectNoText("the report", out, "an-expired-key")
	w.hub.Withhold(w.hub.Owner)
	doctor("COLONY_WORKERS=many", 1, "✗ settings: COLONY_WORKERS")
	doctor("COLONY_DATA_DIR="+filepath.Join(agents, "claude"), 1, "✗ data folder:", "Fix: Set COLONY_DATA_DIR")
	err = os.WriteFile(filepath.Join(agents, "bwrap"),
		[]byte("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	doctor("", 1, "✗ sandbox:", "Permission denied) Fix:", "user namespaces")

	w.repo.SetRules("main", githubsim.Rules{RequiredChecks: []string{"ci"}, Approvals: 1, Signatures: true})
	w.printed(w.command("doctor", "acme/greeter"), 0, "acme/greeter: ready", "A merge needs the checks ci; 1 approval.",
		"GitHub signs Colony's", "✓ gate test")
	w.addRepo("misspelt", setting{settings: "moddel: opus\n"})
	w.addRepo("red", setting{settings: "gates: {lint: echo untidy; exit 1}\n"})
	w.addRepo("unsigned", setting{settings: "gates: {}\n", repo: githubsim.RepoOptions{NoSigning: true}}).
		SetRules("main", githubsim.Rules{Signatures: true})
	w.addRepo("media", setting{files: githubsim.Files{
		".gitattributes": "*.png filter=lfs\n", "logo.png": w.repo.StoreLFS([]byte("pushed to another repository")),
		".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = ../absent.git\n",
		"lib":         githubsim.Gitlink(strings.Repeat("a", 40)),
	}})
	w.addRepo("empty", setting{bare: true})
	w.printed(w.command("doctor", "--all"), 1, "acme/empty: not ready", "moddel", "Fix: Correct .github/colony.yml",
		"✗ gate lint", "untidy",
		"✗ lfs", "! submodule: lib is left empty", "✗ signing", "! gates: None is configured", "1 of 6 are ready.")
	w.printed(w.command("doctor", "acme/absent", "--json"), 1,
		`"health":"failed","detail":"Colony is not installed on acme/absent."`)
	w.signedIn().get("/repos", http.StatusOK, "1 of 6 ready", "ready acme/greeter", "not ready acme/red",
		"gate lint: echo untidy")
	w.expectCalls()
	if left := must(filepath.Glob(filepath.Join(w.config.DataDir, "scratch", "doctor-*"))); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}
