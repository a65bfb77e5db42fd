package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// The variants that need no file.
const (
	Own  = "own"  // the repository's settings
	Bare = "bare" // one agent call, with no checks
)

var (
	variantName  = regexp.MustCompile(`^\w[\w.-]{0,29}$`)
	bareSettings = config.File{Name: Bare, Content: []byte("route: quick\nphases: {plan: false, research: false}")}
)

// A Variant is ready to be run.
type Variant struct {
	backtest.Variant
	Policy run.Policy

	settings []config.File
	prompts  map[string]string
}

// ReadVariant takes NAME=FILE, or the name of one that needs no file. The prompts in a folder of the file's name,
// without its extension, take the place of the repository's.
func ReadVariant(argument string, own []config.File, checkout string) (v Variant, err error) {
	name, file, _ := strings.Cut(argument, "=")
	v.Name, v.settings = name, slices.Clip(own)
	prompts := filepath.Join(checkout, instructions.OverrideDir)
	switch {
	case !variantName.MatchString(name) || file == "" && !collect.OneOf(argument, Own, Bare):
		return v, fmt.Errorf("%q is not %s, %s, or a name and a file of settings, such as opus=opus.yml", argument, Own, Bare)
	case file != "":
		content, err := os.ReadFile(file)
		if err != nil {
			return v, err
		}
		v.settings = append(v.settings, config.File{Name: file, Content: content})
		if beside, err := os.Stat(strings.TrimSuffix(file, filepath.Ext(file))); err == nil && beside.IsDir() {
			prompts = strings.TrimSuffix(file, filepath.Ext(file))
		}
	}
	if name == Bare {
		v.settings = append(v.settings, bareSettings)
	}
	v.settings = append(v.settings, unattended)
	if v.Policy, err = config.Parse(v.settings...); err != nil {
		return v, err
	}
	if v.prompts, err = instructions.All(os.DirFS(prompts)); err != nil {
		return v, fmt.Errorf("in %s: %w", prompts, err)
	}
	v.Agents = strings.Join(collect.Distinct(v.agents(), run.Agent.Describe), "; ")
	v.Digest = digest(v.Policy, v.prompts)
	return v, nil
}

// agents are those that an ordinary task calls.
func (v Variant) agents() []run.Agent {
	agents := []run.Agent{v.Policy.Agents[run.ImplementPhase]}
	if v.Name != Bare && v.Policy.Phases.Review {
		agents = append(agents, v.Policy.Agents[run.ReviewPhase])
	}
	return agents
}

// guess is what one call is taken to use, until a backtest has shown better: some twenty turns in a small repository.
var guess = money.Usage{CacheWrite: 40_000, CacheRead: 500_000, Output: 8_000}

// Estimate is what a task is likely to cost, and whether earlier backtests have measured that.
func (v Variant) Estimate(prices price.List, earlier []*backtest.Result) (cost money.Amount, measured bool) {
	for _, past := range earlier {
		for _, s := range past.Tally() {
			if s.Name == v.Name && s.Agents == v.Agents && s.Tasks > 0 {
				return s.CostPerTask, true
			}
		}
	}
	for _, agent := range v.agents() {
		rate, _ := prices.Find(agent.Model)
		cost += rate.Total(guess)
	}
	if v.Policy.Plans() {
		cost *= 2
	}
	return cost, false
}
