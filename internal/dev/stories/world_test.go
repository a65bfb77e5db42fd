package stories

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/sandbox"
)

const (
	maintainer = "maintainer"
	outsider   = "outsider"

	// noDownloads keeps a mise that is on the machine from asking any host.
	noDownloads = "MISE_OFFLINE=1"

	// patience only bounds a story that has gone wrong.
	patience = 3 * time.Minute
	// maxFailures in a row trip the breaker.
	maxFailures = 5
)

// The usual repository: greet.sh forgets the name, and test.sh reports each file in tests/ in TAP.
var sampleFiles = githubsim.Files{
	"greet.sh":       "echo \"Hello\"\n",
	"tests/hello.sh": "sh greet.sh World | grep -q Hello\n",
	"test.sh": `echo "TAP version 13"; n=0; status=0
for test in tests/*.sh; do
	n=$((n + 1))
	if sh "$test"; then echo "ok $n - $test"; else echo "not ok $n - $test"; status=1; fi
done
echo "1..$n"; exit $status
`,
}

const (
	useSimagent = "runner: command\ncommand: [simagent]\n"
	useTestGate = "gates: {test: sh test.sh}\n"

	// Stories take the full route, which has every phase, unless they say this.
	byDefault = "route: auto\n"

	// They leave out the phases that they are not about.
	straightToWork = "phases: {plan: false}\n"
	quick          = "phases: {plan: false, review: false}\n"
)

var logNoise = regexp.MustCompile(`"(time|level|repository)":"[^"]*",|"`)

// world is one story's GitHub, model and Colony.
type world struct {
	*testing.T
	*cast
	hub    *githubsim.Server
	repo   *githubsim.Repo
	model  *modelsim.Server
	config Config
	colony *Server
	log    syncBuffer
	clock  *clockwork.FakeClock // nil unless the story has stopped it

	threads     []*thread
	callsSeen   int
	pullsSeen   int
	polling     bool
	strayPushes bool // the story expects a branch with no pull request
}

// setting is what a story changes about the usual world.
type setting struct {
	settings    string // added to the usual .github/colony.yml
	files       githubsim.Files
	repo        githubsim.RepoOptions
	bare        bool // no usual files or settings
	everyPhase  bool // plan-review and learn too, which most stories have no time for
	stopClock   bool // days, timeouts, leases and the pace of writes pass only when the story says
	polling     bool // no webhook ever arrives
	permissions githubsim.Permissions
	site        conformance.Site // an Enterprise Server; empty for github.com
	config      func(*Config)
}

func newWorld(t *testing.T, s setting) *world {
	t.Helper()
	w := newStoppedWorld(t, s)
	if w.config.DatabaseURL == "" {
		w.check(errors.Join(os.MkdirAll(w.config.DataDir, 0o700), os.WriteFile(w.config.Database(), emptyDatabase, 0o600)))
	}
	w.start()
	w.settle()
	return w
}

func newStoppedWorld(t *testing.T, s setting) *world {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	w := &world{T: t, cast: newCast()}

	options := githubsim.Options{
		Permissions: s.permissions, Events: append(slices.Clip(product.Events), "issue_dependencies"),
	}
	if options.Permissions == nil {
		options.Permissions = permissions()
	}
	if os.Getenv("COLONY_TEST_TOOLS") != "" {
		checker := cmp.Or(s.site, conformance.GitHubCom).Checker(t)
		options.Observe, options.Without = checker.Observe(t), checker.Lacks()
	}
	w.hub = must(githubsim.Start(filepath.Join(dir, "github"), options))
	w.model = modelsim.Start(w.play)
	w.repo = w.addRepo("greeter", s)

	c := &w.config
	c.DataDir, c.Listen, c.Log = filepath.Join(dir, "data"), "127.0.0.1:0", &w.log
	c.GitHubURL, c.GitHubAPIURL = w.hub.URL, w.hub.APIURL
	c.App = App{w.hub.AppID, string(w.hub.PrivateKey), w.hub.WebhookSecret, w.hub.ClientID, w.hub.ClientSecret}
	c.Providers = provider.Upstreams{
		"anthropic": {BaseURL: w.model.URL, Key: w.model.Key},
		"openai":    {BaseURL: w.model.URL + "/v1", Key: w.model.Key},
		"gemini":    {BaseURL: w.model.URL, Key: w.model.Key},
	}
	c.Sandbox, c.Path = bestSandbox, filepath.Dir(simagentProgram(t))+":"+os.Getenv("PATH")
	c.Supervisor, c.ToolchainEnv = supervisorProgram(t), []string{noDownloads}
	c.Backoff, c.Grace, c.PublishGap, c.PollTick = 10*time.Millisecond, time.Millisecond, 200*time.Millisecond, time.Hour
	if w.polling = s.polling; s.polling {
		c.PollTick = 150 * time.Millisecond
		w.hub.HoldDeliveries()
	}
	if s.stopClock {
		w.clock = stoppedClock()
		c.Clock = w.clock
	}
	if strings.Contains(t.Name(), "OnPostgreSQL") {
		c.DatabaseURL = testenv.Postgres(t)
	}
	if s.config != nil {
		s.config(c)
	}

	t.Cleanup(func() {
		if !t.Failed() {
			w.expectNothingElse()
		}
		w.stop()
		w.model.Close()
		w.hub.Close()
		if t.Failed() {
			t.Logf("the server's log:\n%s", logNoise.ReplaceAllString(w.log.String(), ""))
		}
		if err := sandbox.RemoveAll(dir); err != nil { // it can hold what os.RemoveAll cannot remove
			t.Error(err)
		}
	})
	return w
}

func (w *world) addRepo(name string, s setting) *githubsim.Repo {
	options := s.repo
	options.Name, options.Files = name, s.files
	if !s.bare {
		options.Files = maps.Clone(sampleFiles)
		options.Files[".github/colony.yml"] = useSimagent + s.settings
		if !strings.Contains(s.settings, "gates:") {
			options.Files[".github/colony.yml"] += "\n" + useTestGate
		}
		maps.Copy(options.Files, s.files)
	}
	if settings, exists := options.Files[".github/colony.yml"]; exists && !strings.Contains(settings, "route:") {
		options.Files[".github/colony.yml"] = settings + "\nroute: full\n"
	}
	if settings, exists := options.Files[".github/colony.yml"]; exists && !s.everyPhase {
		if !strings.Contains(settings, "phases: {") {
			settings += "\nphases: {}\n"
		}
		options.Files[".github/colony.yml"] = strings.Replace(settings,
			"phases: {", "phases: {plan_review: false, learn: false, ", 1)
	}
	repo := must(w.hub.CreateRepo(options))
	repo.Grant(maintainer, "write")
	return repo
}

func (w *world) start() {
	w.Helper()
	colony, err := product.Start(w.Context(), w.config)
	if err != nil {
		w.Fatal(err)
	}
	w.colony = colony
	w.hub.SetWebhookURL(colony.URL + hookPath)
}

func (w *world) stop() {
	if w.colony != nil {
		if err := w.colony.Stop(); err != nil {
			w.Error(err)
		}
		w.colony = nil
	}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// eventually polls for a condition. The limit only bounds a story that has gone wrong.
func eventually(limit time.Duration, happened func() bool) bool {
	for polls, deadline := time.Tick(20*time.Millisecond), time.After(limit); !happened(); {
		select {
		case <-polls:
		case <-deadline:
			return happened()
		}
	}
	return true
}

func (w *world) await(what string, happened func() bool) {
	w.Helper()
	if !eventually(patience, happened) {
		w.Fatalf("gave up waiting for %s", what)
	}
}

// settle waits until Colony has done all that it is going to.
func (w *world) settle() {
	w.Helper()
	if w.polling { // the sweep under way may have missed what was just done
		sweeps := w.sweeps()
		w.await("two sweeps", func() bool { return w.sweeps() > sweeps+1 })
	}
	w.await("Colony to be idle", func() bool { return must(w.colony.Idle(w.Context())) })
}

func (w *world) sweeps() (n int) {
	for _, r := range w.hub.Requests() {
		if r.Operation == "apps/list-installations" {
			n++
		}
	}
	return n
}

// eitherWay plays a story by webhook, and again by polling.
func eitherWay(t *testing.T, s setting, story func(*world)) {
	t.Helper()
	t.Parallel()
	for name, polling := range map[string]bool{"by webhook": false, "by polling": true} {
		t.Run(name, func(t *testing.T) {
			s := s
			s.polling = polling
			story(newWorld(t, s))
		})
	}
}

// database opens the server's database beside it.
func (w *world) database() *sql.DB {
	driver, name := "sqlite", "file:"+w.config.Database()+"?_pragma=busy_timeout(10000)"
	if w.config.DatabaseURL != "" {
		driver, name = "pgx", w.config.DatabaseURL
	}
	db := must(sql.Open(driver, name))
	w.Cleanup(func() { db.Close() })
	return db
}

func (w *world) count(query string) (n int64) {
	w.Helper()
	db := w.database()
	defer db.Close()
	w.check(db.QueryRow(query).Scan(&n))
	return n
}

type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}
