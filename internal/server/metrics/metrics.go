// Package metrics serves /metrics. Whoever reads it need not have access to any repository,
// so nothing in it names a repository, a person or a model.
package metrics

import (
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Metrics is an http.Handler. Counters are this server's. Gauges are read from the database, and are the same on all.
type Metrics struct {
	http.Handler
	store      *store.Store
	dailyCap   money.Amount
	deliveries *prometheus.CounterVec
	phases     *prometheus.HistogramVec
}

// New registers the metrics.
func New(s *store.Store, dailyCap money.Amount) *Metrics {
	m := &Metrics{
		store: s, dailyCap: dailyCap,
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "colony_deliveries_total", Help: "Webhooks, by the status of the answer.",
		}, []string{"code"}),
		phases: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "colony_phase_seconds", Help: "Attempts at phases.", Buckets: prometheus.ExponentialBuckets(1, 4, 8),
		}, []string{"phase", "result"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.deliveries, m.phases,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	return m
}

// CountWebhooks wraps their handler.
func (m *Metrics) CountWebhooks(hook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.deliveries, hook)
}

// Observe times an attempt at a phase.
func (m *Metrics) Observe(step worker.Step) {
	result := "finished"
	if step.Move.Run.State == run.Waiting {
		result = "waited"
	} else if step.Failed {
		result = "failed"
	}
	if step.Took > 0 {
		m.phases.WithLabelValues(string(step.Phase), result).Observe(step.Took.Seconds())
	}
}

// Describe implements prometheus.Collector. Saying nothing leaves it to Collect.
func (*Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		desc := prometheus.NewDesc("colony_"+name, help, nil, nil)
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	h, err := m.store.Health(ctx)
	if err != nil {
		gauge("database_up", "Whether the database answers.", 0)
		return
	}
	gauge("database_up", "Whether the database answers.", 1)
	runs := prometheus.NewDesc("colony_runs", "Runs that have not ended.", []string{"state"}, nil)
	for _, state := range []run.State{run.Queued, run.Backlogged, run.Running, run.Waiting, run.Paused, run.Blocked} {
		out <- prometheus.MustNewConstMetric(runs, prometheus.GaugeValue, float64(h.Runs[state]), string(state))
	}
	gauge("breakers_tripped", "Runs that stopped after repeated failures.", float64(h.Tripped))
	gauge("runs_failing", "Runs whose phase has failed more than once in a row.", float64(h.Failing))
	gauge("runners_paused", "Runners whose provider is down or rejects the key.", float64(h.PausedRunners))
	gauge("servers", "Servers that are working jobs.", float64(h.Servers))
	gauge("inbox_letters", "Signals that have yet to be handled.", float64(h.InboxEvents))
	gauge("inbox_age_seconds", "The age of the oldest of those.", age(h.OldestEvent))
	gauge("queue_age_seconds", "The longest that a phase has been waiting for a free worker.", age(h.OldestJob))
	gauge("spend_today_dollars", "Spent since midnight UTC.", float64(h.SpentToday)/float64(money.Dollar))
	gauge("daily_budget_dollars", "COLONY_DAILY_BUDGET.", float64(m.dailyCap)/float64(money.Dollar))
}

func age(since time.Time) float64 {
	if since.IsZero() {
		return 0
	}
	return time.Since(since).Seconds()
}

// Guard asks for the token. With none set, it serves only this machine, and only while nothing says that
// a proxy or a tunnel on this machine brings others.
func Guard(token, publicURL string, metrics http.Handler) http.Handler {
	public, _ := url.Parse(publicURL) // it has been checked
	isPublic := publicURL != "" && !isLoopback(public.Host)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, wanted := []byte(r.Header.Get("Authorization")), []byte("Bearer "+token)
		switch {
		case token != "" && subtle.ConstantTimeCompare(given, wanted) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send COLONY_METRICS_TOKEN as a bearer token", http.StatusUnauthorized)
		case token == "" && (isPublic || !isFromThisMachine(r)):
			http.Error(w, "set COLONY_METRICS_TOKEN, and send it as a bearer token", http.StatusForbidden)
		default:
			metrics.ServeHTTP(w, r)
		}
	})
}

func isFromThisMachine(r *http.Request) bool {
	has := func(header string) bool { return r.Header.Get(header) != "" }
	forwarded := slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip", "Via"}, has)
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host) && !forwarded
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
