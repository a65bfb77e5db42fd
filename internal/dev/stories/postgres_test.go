package stories

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"testing"
	"time"

	"colony.example/colony/internal/dev/testenv"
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
		"reverts":     TestPollingCountsReworkAndReverts,
		"missed news": TestASweepFindsWhatNoWebhookBrought,
	} {
		t.Run(name, story)
	}
}

func TestRolesShareTheWorkOnPostgreSQL(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick})
	workers := w.config
	workers.Role, workers.DataDir = "workers", w.config.DataDir+"+"
	w.config.Role = "webhooks"
	w.start()
	issue := w.openIssue()
	delivery := issue.Label(maintainer, "colony")
	if delivery.Status != http.StatusAccepted || issue.status() != "" {
		t.Fatalf("with no workers, the delivery got %d, and the status is %q", delivery.Status, issue.status())
	}

	working := must(product.Start(t.Context(), workers))
	defer func() { w.check(working.Stop()) }()
	issue.awaitStatus("Colony opened")
	w.expectPull()
	w.hub.SetWebhookURL(working.URL + hookPath)
	if status := w.hub.Redeliver(delivery).Status; status != http.StatusNotFound {
		t.Errorf("a server for workers answered a delivery with %d", status)
	}
}

func TestAnUnreachableDatabaseRefusesDeliveriesOnPostgreSQL(t *testing.T) {
	w := newWorld(t, setting{settings: quick, stopClock: true})
	admin := must(sql.Open("pgx", os.Getenv("COLONY_TEST_POSTGRES")))
	defer admin.Close()
	name := path.Base(must(url.Parse(w.config.DatabaseURL)).Path)
	w.on(decide, hangs(), says(goAhead))
	issue := w.labelledIssue()
	w.awaitCall(decide, 1)

	const renewal, server = `SELECT beat_ms FROM node`, `SELECT max(id) FROM node`
	renewed, first := w.count(renewal), w.count(server)
	w.clock.Advance(5 * time.Second)
	w.await("a renewal within a quarter of the lease", func() bool { return w.count(renewal) > renewed })

	must(admin.Exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS false`))
	must(admin.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1`, name))
	refused := issue.Comment(maintainer, "/colony help")
	ready, err := http.Get(w.colony.URL + "/readyz")
	w.check(err)
	defer ready.Body.Close()
	if refused.Status != http.StatusServiceUnavailable || ready.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("the delivery got %d, and /readyz %d", refused.Status, ready.StatusCode)
	}
	w.passTime(time.Second, "the server to drop its work", w.logs("has lost its lease"))

	must(admin.Exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS true`))
	w.passTime(time.Second, "the server to join again", func() bool { return w.count(server) > first })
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
	_, err := product.Start(t.Context(), w.config)
	w.expectText("a start on the old database", fmt.Sprint(err), "has moved to PostgreSQL")
}
