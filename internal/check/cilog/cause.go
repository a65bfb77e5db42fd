package cilog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/text/excerpt"
)

const (
	finalLines = 12 // lines in which a tool that gave up says why
	maxQuote   = 300
)

var (
	// runnerFault is what the runner reports about itself.
	runnerFault = regexp.MustCompile(strings.Join([]string{
		`^The runner has received a shutdown signal`,
		`^The (?:\S+ )?runner\b.*(?:lost communication|encountered an error)`,
		`^(?:Unhandled exception\. )?(?:System\.IO\.IOException: )?` +
			`(?:No space left on device|There is not enough space on the disk)`,
		`^(?:Response status code does not indicate success|Unexpected HTTP response): ` + testrun.ServerError,
		`^Failed to (?:download (?:action|archive)|resolve action download info).*` + testrun.Outage,
	}, "|"))
	// toolFault names the tool as well as the trouble, since any program may print the trouble alone.
	toolFault = language.AnyOf(`%s`, func(l *language.Language) []string { return l.Outage })
	// A server that the job started is part of the code under test.
	ownServer      = regexp.MustCompile(`localhost|127\.0\.0\.1|\[::1\]`)
	curlsOwnServer = regexp.MustCompile(`\bcurl\b.*(?:` + ownServer.String() + `)`)

	codeFailure = language.AnyOf(`^%s`, func(l *language.Language) []string { return l.Failure })
	failedCount = regexp.MustCompile(`(?i)\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|` +
		`failures: [1-9]|assertion ?(?:error|failed)`)
)

func isCodeFailure(line string) bool {
	return codeFailure().MatchString(line) && !excerpt.IsRemark(line)
}

// A cause tells from a job's failed steps whether the code or the infrastructure is at fault.
// A needless re-run only delays a fix, but
// calling a bug an outage hides it, so any doubt counts against the code.
type cause struct {
	quote    string
	doubtful bool
}

func (c *cause) add(step failedStep) {
	lines := strings.Split(step.output, "\n")
	quote := cmp.Or(step.runnerFault, step.toolFault(lines))
	codeFailed := step.tests != nil && len(step.tests.Failed) > 0 || slices.ContainsFunc(lines, func(line string) bool {
		return (isCodeFailure(line) || failedCount.MatchString(line)) && !toolFault().MatchString(line)
	})
	// After an outage, the steps that always run fail for want of what it kept from them.
	c.doubtful = c.doubtful || codeFailed || quote == "" && c.quote == ""
	c.quote = cmp.Or(c.quote, head(strings.TrimSpace(quote), maxQuote))
}

func (c *cause) infrastructure() string {
	if c.doubtful {
		return ""
	}
	return c.quote
}

func (f failedStep) toolFault(lines []string) string {
	if f.tests != nil || curlsOwnServer.MatchString(f.command) {
		return "" // the words may be the tests' own
	}
	for _, line := range lines[max(len(lines)-finalLines, 0):] {
		if toolFault().MatchString(line) && !ownServer.MatchString(line) {
			return line
		}
	}
	return ""
}
