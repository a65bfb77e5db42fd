package stories

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/server"
	"colony.example/colony/internal/testenv"
)

// A world has PostgreSQL if its story's name says so.
func TestTheMainStoriesOnPostgreSQL(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]func(*testing.T){
		"a label":     TestALabelEndsInOnePullRequest,
		"duplicates":  TestDuplicateDeliveriesMakeOnePullRequest,
		"any text":    TestAgentsTextStaysText,
		"pause":       TestPauseStopsTheAgentAndResumeCarriesOn,
		"a life":      TestTheLifeOfAPullRequest,
		"an epic":     TestAnEpicsBudgetPauseAndCancelReachItsChildren,
		"the queue":   TestTheQueueHoldsWorkUntilItIsStartedAndPacesItToItsReviewers,
		"a proposal":  TestAScheduledProposalRepeatsNothingAndWaitsForApproval,
		"a daily cap": TestADailyCapIsAWait,
		"Slack":       TestAMentionInSlackEndsInALinkToOnePullRequest,
		"missed news": TestASweepFindsWhatNoWebhookBrought,
	} {
		t.Run(name, story)
	}
}

func TestRolesShareTheWorkOnPostgreSQL(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick})
	workers := w.config
	workers.Role, workers.DataDir = server.Workers, w.config.DataDir+"+"
	w.config.Role = server.Webhooks
	w.start()
	issue := w.openIssue()
	delivery := issue.Label(maintainer, "colony")
	if delivery.Status != http.StatusAccepted || issue.status() != "" {
		t.Fatalf("with no workers, the delivery got %d, and the status is %q", delivery.Status, issue.status())
	}

	working := must(server.Start(t.Context(), workers))
	defer func() { w.check(working.Stop()) }()
	issue.awaitStatus("Colony opened")
	w.expectPull()
	w.hub.SetWebhookURL(working.URL + server.HookPath)
	if status := w.hub.Redeliver(delivery).Status; status != http.StatusNotFound {
		t.Errorf("a server for workers answered a delivery with %d", status)
	}
}

func TestAFrozenServersRunMovesAndItsLateWritesAreRefusedOnPostgreSQL(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick, config: priced})
	frozen, thawed := make(chan func(), 1), make(chan struct{})
	var first atomic.Pointer[fleet]
	var once sync.Once
	commits := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.FormValue("point") == "after FinishCall" { // its next step is to commit the phase
			once.Do(func() { frozen <- first.Load().freeze(0) })
		}
	}))
	t.Cleanup(commits.Close)
	first.Store(w.startFleet(1, commits.URL))
	first.Load().awaitStart()
	issue := w.labelledIssue()
	thaw := <-frozen

	// The run is at a later phase, and not over, when the first server comes back to commit its own.
	w.script(decide, func(call) part {
		<-thawed
		return says(goAhead)
	})
	w.config.DataDir, w.config.Lease = w.config.DataDir+"+", 5*time.Second
	w.start()
	w.awaitCall(decide, 1)
	thaw()
	w.await("the first server to notice", func() bool { return strings.Contains(w.log.String(), "has lost its lease") })
	close(thawed)
	issue.awaitStatus("Colony opened")
	w.awaitRest()
	w.expectPull()
	w.expectCalls(implement, decide)
	w.expectSoundBooks(1)
}

func TestAnUnreachableDatabaseRefusesDeliveriesOnPostgreSQL(t *testing.T) {
	w := newWorld(t, setting{settings: quick, config: func(c *server.Config) { c.Lease = 4 * time.Second }})
	admin := must(sql.Open("pgx", os.Getenv("COLONY_TEST_POSTGRES")))
	defer admin.Close()
	name := path.Base(must(url.Parse(w.config.DatabaseURL)).Path)
	w.on(decide, hangs(), says(goAhead))
	issue := w.labelledIssue()
	w.awaitCall(decide, 1)

	must(admin.Exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS false`))
	must(admin.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1`, name))
	refused := issue.Comment(maintainer, "/colony help")
	ready, err := http.Get(w.colony.URL + "/readyz")
	w.check(err)
	defer ready.Body.Close()
	if refused.Status != http.StatusServiceUnavailable || ready.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("the delivery got %d, and /readyz %d", refused.Status, ready.StatusCode)
	}
	w.await("the server to drop its work", func() bool { return strings.Contains(w.log.String(), "has lost its lease") })

	must(admin.Exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS true`))
	issue.awaitStatus("Colony opened")
	w.settle()
	w.expectPull()
	issue.expectComment("/colony build") // it asked for that delivery again
	w.expectCalls(implement, decide, decide)
}

func TestOneCommandMovesAnInstallationToPostgreSQL(t *testing.T) {
	address := testenv.Postgres(t)
	w := newWorld(t, setting{settings: quick})
	w.on(decide, hangs(), says(goAhead))
	w.labelledIssue()
	w.awaitCall(decide, 1)
	w.config.DatabaseURL = address
	if err := w.command("move").Run(); err == nil {
		t.Error("it moved the database of a running server")
	}
	w.stop()
	w.expectText("the output", string(must(w.command("move").Output())), "Moved.")

	w.start()
	w.settle()
	w.expectPull()
	w.expectCalls(implement, decide, decide)
	w.stop()
	w.config.DatabaseURL = ""
	_, err := server.Start(t.Context(), w.config)
	w.expectText("a start on the old database", fmt.Sprint(err), "has moved to PostgreSQL")
}
