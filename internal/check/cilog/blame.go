package cilog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/check/excerpt"
)

const (
	lastWords = 12 // lines in which a tool that gave up says why
	maxQuote  = 300

	serverError = `(?:\b50[0234]\b|Bad Gateway|Service Unavailable|Gateway Time-?out)`
	brokenLine  = `(?:(?i:connection (?:reset|timed out))|ECONNRESET|ETIMEDOUT|EAI_AGAIN|i/o timeout|TLS handshake timeout|Temporary failure (?:in name resolution|resolving))`
	outage      = `(?:` + serverError + `|` + brokenLine + `)`
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

var (
	// runnerFault is what the runner reports about itself.
	runnerFault = anyOf(
		`^The runner has received a shutdown signal`,
		`^The (?:\S+ )?runner\b.*(?:lost communication|encountered an error)`,
		`^(?:Unhandled exception\. )?(?:System\.IO\.IOException: )?(?:No space left on device|There is not enough space on the disk)`,
		`^(?:Response status code does not indicate success|Unexpected HTTP response): `+serverError,
		`^Failed to (?:download (?:action|archive)|resolve action download info).*`+outage,
	)
	// toolFault names the tool as well as the trouble, since any program may print the trouble alone.
	toolFault = anyOf(
		`(?i:: no space left on device)(?: \(os error 28\))?$`,
		`^npm (?:ERR!|error) code (?:E50[0234]|ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENOSPC)$`,
		`^(?:error (?:Error: |An unexpected error occurred: ")https?://|\s*ERR_PNPM_\w*FETCH).*`+outage,
		`^(?:go: |\S+\.go:\d+:\d+: \S+@v\S+: ).*(?:reading|read|Get) "?https?://.*`+outage,
		`^ERROR: (?:HTTP error|Could not install ).*(?:`+outage+`|No space left on device)`,
		`^(?:curl: \(\d+\)|fatal: unable to access|error: RPC failed|E: Failed to fetch|\[ERROR\] .*Could not transfer artifact).*`+outage,
		`^(?:(?:docker: )?Error response from daemon: |ERROR: failed to solve: .*failed to (?:resolve|fetch|copy)).*(?:`+outage+`|toomanyrequests)`,
	)
	// A server that the job started is part of the code under test.
	ownServer      = regexp.MustCompile(`localhost|127\.0\.0\.1|\[::1\]`)
	curlsOwnServer = regexp.MustCompile(`\bcurl\b.*(?:` + ownServer.String() + `)`)

	codeFailure = anyOf(
		`^\s*(?:--- FAIL: |not ok |✖ |● |FAIL\s|(?:FAIL|ERROR): \w+ \(|E   )`,
		`^(?:panic: |fatal error: |WARNING: DATA RACE|Traceback \(|error\[\w+\]: |thread '.*panicked)`,
		`^(?:vet: )?\S+\.\w+(?::\d+:\d+: |:\d+: error|\(\d+,\d+\): error)`,
	)
	failedTally = regexp.MustCompile(`(?i)\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|failures: [1-9]|assertion ?(?:error|failed)`)
)

func isCodeFailure(line string) bool {
	return codeFailure.MatchString(line) && !excerpt.IsRemark(line)
}

// blame weighs a job's failed steps. A needless re-run only delays a fix, but
// calling a bug an outage hides it, so any doubt counts against the code.
type blame struct {
	quote    string
	doubtful bool
}

func (b *blame) weigh(step failedStep) {
	lines := strings.Split(step.output, "\n")
	quote := cmp.Or(step.runnerFault, step.toolFault(lines))
	codeFailed := step.tests != nil && len(step.tests.Failed) > 0 || slices.ContainsFunc(lines, func(line string) bool {
		return (isCodeFailure(line) || failedTally.MatchString(line)) && !toolFault.MatchString(line)
	})
	// After an outage, the steps that always run fail for want of what it kept from them.
	b.doubtful = b.doubtful || codeFailed || quote == "" && b.quote == ""
	b.quote = cmp.Or(b.quote, head(strings.TrimSpace(quote), maxQuote))
}

func (b *blame) infrastructure() string {
	if b.doubtful {
		return ""
	}
	return b.quote
}

func (f failedStep) toolFault(lines []string) string {
	if f.tests != nil || curlsOwnServer.MatchString(f.command) {
		return "" // the words may be the tests' own
	}
	for _, line := range lines[max(len(lines)-lastWords, 0):] {
		if toolFault.MatchString(line) && !ownServer.MatchString(line) {
			return line
		}
	}
	return ""
}
