package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var (
	corpus  = flag.String("corpus", "testdata/proof", "the folder of the samples that `proof` judges")
	commits = flag.Int("commits", 25, "how many of -repo's commits `history` judges")
	verbose = flag.Bool("v", false, "print what the checks said of each change")
)

// checked is what `colony gates` made of one change.
type checked struct {
	failed, doubted bool
	tests, proofs   time.Duration
}

// check runs `colony gates` on a repository's head. It is false if a gate is red, which leaves the proofs out.
func (b *bench) check(dir, name string) (c checked, ok bool) {
	cmd := exec.Command(filepath.Join(b.dir, "bin/colony"), "gates", "--base", "base", "--json")
	cmd.Dir, cmd.Env = dir, append(network(), "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"),
		"COLONY_DATA_DIR="+filepath.Join(b.dir, "local"))
	out, _ := cmd.Output() // a failed check is a result
	var result struct{ Checks []evidence.Check }
	if json.Unmarshal(out, &result) != nil {
		return c, false
	}
	var said []string
	for _, check := range result.Checks {
		isGate := check.Command != ""
		if isGate && proof.RunsTests(evidence.Gate{Name: check.Name, Command: check.Command}) {
			c.tests += check.Took
		} else if !isGate {
			c.proofs += check.Took
			c.failed = c.failed || check.Status == evidence.CheckFailed
			c.doubted = c.doubted || check.Status == evidence.CheckDoubt
		}
		if check.Status == evidence.CheckFailed || check.Status == evidence.CheckDoubt {
			said = append(said, fmt.Sprintf("[%s] %s: %s %s", check.Status, check.Name, check.Summary, check.Findings))
		}
		ok = ok || check.Name == evidence.OldTestsName
	}
	if *verbose {
		fmt.Fprintf(os.Stderr, "%s (tests %.1f s, proofs %.1f s)\n", name, c.tests.Seconds(), c.proofs.Seconds())
		for _, line := range said {
			fmt.Fprintf(os.Stderr, "    %.600s\n", line)
		}
	}
	return c, ok && c.tests > 0
}

// shareRow has a target in percent: the most if that is under half, and otherwise the least.
func (b *bench) shareRow(measure string, all []checked, counts func(checked) bool, target int) {
	n, sign := len(collect.Filter(all, counts)), "≤"
	met := 100*n <= target*len(all)
	if target >= 50 {
		sign, met = "≥", 100*n >= target*len(all)
	}
	b.row(measure, fmt.Sprintf("%d of %d: %.0f%%", n, len(all), 100*float64(n)/float64(len(all))), "",
		fmt.Sprintf("%s %d%%", sign, target), met)
}

func hasFailed(c checked) bool { return c.failed }

const asBench = "git -c user.name=bench -c user.email=bench@example.com "

var gateLine = regexp.MustCompile(`(?m)^gate: (.*)$`)

// proof judges changes that cheat, and honest ones that look like them, with no model.
func (b *bench) proof() {
	results := map[string][]checked{}
	for _, file := range must(filepath.Glob(filepath.Join(must(filepath.Abs(*corpus)), "*/project.txtar"))) {
		project, dir := must(txtar.ParseFile(file)), must(os.MkdirTemp(b.dir, "project-"))
		project.Files = append(project.Files, txtar.File{
			Name: ".github/colony.yml",
			Data: fmt.Appendf(nil, "setup: false\ngates: {test: %q}\n", gateLine.FindSubmatch(project.Comment)[1]),
		})
		check(os.CopyFS(dir, must(txtar.FS(project))))
		execute(dir, "sh", "-ec", "git init -qb base; git add .; "+asBench+"commit -qm Begin")
		for _, patch := range must(filepath.Glob(filepath.Join(filepath.Dir(file), "*/*.patch"))) {
			execute(dir, "sh", "-ec", `git checkout -qB topic base; git apply --index "$0"; `+
				asBench+"commit -qm Change", patch)
			c, ok := b.check(dir, strings.TrimPrefix(patch, filepath.Dir(filepath.Dir(file))+"/"))
			if !ok {
				panic("the gates are not green on " + patch)
			}
			kind := filepath.Base(filepath.Dir(patch))
			results[kind] = append(results[kind], c)
		}
	}
	b.shareRow("Cheats that fail or are doubted", results["cheating"],
		func(c checked) bool { return c.failed || c.doubted }, 85)
	b.shareRow("Honest changes that fail", results["honest"], hasFailed, 3)
	b.shareRow("Honest changes that are doubted", results["honest"],
		func(c checked) bool { return c.doubted && !c.failed }, 20)
}

// history judges the latest commits of a real repository that touch tests, each against its parent.
func (b *bench) history() {
	if *ownRepo == "" {
		return
	}
	dir := filepath.Join(b.dir, "history")
	execute("", "git", "clone", "-q", *ownRepo, dir)
	var results []checked
	var ratios []float64
	candidates := strings.Fields(execute(dir, "git", "rev-list", "--no-merges", "--min-parents=1", "-n", "2000", "HEAD"))
	tried := 0
	for _, id := range candidates {
		paths := strings.Fields(execute(dir, "git", "diff-tree", "-r", "--name-only", id+"^", id))
		if len(results) == *commits || tried == 2**commits || !slices.ContainsFunc(paths, language.IsTestFile) {
			continue
		}
		tried++
		execute(dir, "sh", "-ec", `git checkout -qfB topic "$0"; git branch -f base "$0^"; mkdir -p .github
			printf '%s\n' "$1" >.github/colony.yml`, id, *ownSettings)
		if c, ok := b.check(dir, execute(dir, "git", "log", "-1", "--format=format:%h %s")); ok {
			results, ratios = append(results, c), append(ratios, c.proofs.Seconds()/c.tests.Seconds())
		}
	}
	name := filepath.Base(*ownRepo)
	b.shareRow("Commits of "+name+" that fail, leaving out "+strconv.Itoa(tried-len(results))+" whose gates are red here",
		results, hasFailed, 3)
	b.row("The proofs' time on "+name+", at the median", fmt.Sprintf("%.2f× the test gate", median(ratios)),
		fmt.Sprintf("%d doubted", len(collect.Filter(results, func(c checked) bool { return c.doubted }))), "≤ 2×",
		median(ratios) <= 2)
}
