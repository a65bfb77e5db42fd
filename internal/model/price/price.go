// Package price says what models cost.
package price

import (
	_ "embed"
	"maps"
	"math"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/money"
)

// List holds the rate of each model that has one.
type List map[string]Rate

// Rate is a model's prices.
type Rate struct {
	Input, Output perMillion
	CacheWrite    perMillion `yaml:"cache_write"`
	CacheRead     perMillion `yaml:"cache_read"`
	// LongPrompt multiplies the prices of a request whose prompt has more than After tokens, if After is set.
	LongPrompt struct {
		After         int64
		Input, Output float64
	} `yaml:"long_prompt"`
}

// perMillion is the price of a million tokens.
type perMillion money.Amount

func (p *perMillion) UnmarshalText(text []byte) error {
	amount, err := money.Parse(string(text))
	*p = perMillion(amount)
	return err
}

func (p perMillion) of(tokens int64) float64 { return float64(tokens) * float64(p) }

//go:embed catalog.yml
var catalog []byte

// BuiltIn returns the providers' list prices, which the caller must not change.
var BuiltIn = sync.OnceValue(func() List {
	var file struct {
		Prices []struct {
			Models []string
			Rate   Rate
		}
	}
	if err := yaml.Unmarshal(catalog, &file); err != nil {
		panic(err)
	}
	list := List{}
	for _, row := range file.Prices {
		for _, model := range row.Models {
			list[model] = row.Rate
		}
	}
	return list
})

// ModelName matches a name that is safe to repeat in a message.
var ModelName = regexp.MustCompile(`^[\w.:/@\[\]-]{1,128}$`)

// decorated finds a maker's name for a model within the name that Bedrock, Vertex or OpenRouter gives it.
var decorated = regexp.MustCompile(`^(?:(?:arn:aws[\w:-]+/)?(?:[a-z-]+\.)?anthropic\.|(?:anthropic|openai|google)/)?` +
	`(.+?)(?:-v1(?::0)?|@default|@\d{8})?$`)

var releaseDate = regexp.MustCompile(`-(\d{8}|\d{4}-\d\d-\d\d)$`)

// Find returns a model's rate, which is zero if it has none. The most exact name that has one decides.
func (l List) Find(model string) (Rate, bool) {
	plain := decorated.ReplaceAllString(model, "$1")
	if strings.HasPrefix(plain, "claude-") {
		plain = strings.ReplaceAll(plain, ".", "-")
	}
	for _, name := range []string{model, plain, releaseDate.ReplaceAllString(plain, "")} {
		if rate, ok := l[name]; ok {
			return rate, true
		}
	}
	return Rate{}, false
}

// Deployments has the names that the operator's cloud account gives to models.
type Deployments map[string]string

// With returns a list in which a model and its deployment cost the same. That is the operator's price for the
// deployment, or else the highest of the models that it stands for, or is named after.
func (l List) With(deployments Deployments) List {
	deployed := maps.Clone(l)
	for model, deployment := range deployments {
		own, listed := l[deployment]
		if builtIn, ok := BuiltIn()[deployment]; listed && (!ok || own != builtIn) {
			continue
		}
		rate, priced := l.Find(model)
		if other, _ := deployed.Find(deployment); priced && !other.Exceeds(rate) {
			deployed[deployment] = rate
		}
	}
	with := maps.Clone(deployed)
	for model, deployment := range deployments {
		if rate, priced := deployed.Find(deployment); priced {
			with[model] = rate
		}
	}
	return with
}

// Exceeds leaves out the cache prices, which some cheap models do not lower.
func (r Rate) Exceeds(other Rate) bool { return r.Input > other.Input || r.Output > other.Output }

// Total prices the tokens of many requests together, and so adds no surcharge.
func (r Rate) Total(u money.Usage) money.Amount {
	return money.Amount((r.prompt(u) + r.Output.of(u.Output)) / 1e6)
}

func (r Rate) prompt(u money.Usage) float64 {
	return r.Input.of(u.Input) + r.CacheRead.of(u.CacheRead) + r.CacheWrite.of(u.CacheWrite)
}

// Cost prices one request, rounded up to a micro-dollar. A cost with a surcharge is an estimate.
func (r Rate) Cost(t Tokens, o Options) (cost money.Amount, estimated bool) {
	hourExtra := max(2*r.Input-r.CacheWrite, 0) // an hour's write costs twice the input
	input, output := r.prompt(t.Usage)+hourExtra.of(t.HourWrites), r.Output.of(t.Output)
	listed := input + output
	if long := r.LongPrompt; long.After > 0 && t.Prompt() > long.After {
		input, output = input*long.Input, output*long.Output
	}
	total := (input + output) * o.factor()
	return money.Amount(math.Ceil(total / 1e6)), total != listed
}
