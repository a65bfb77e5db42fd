package queue

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"
)

// waking tells this process's workers of a phase at once. On SQLite, River would hear of it at its next poll, which
// adds up over a run's phases. The news comes before the commit, but their fetch waits for the same connection.
type waking struct {
	riverdriver.Driver[*sql.Tx]
	added <-chan struct{}
}

func (w waking) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return &listener{Listener: w.Driver.GetListener(params), added: w.added}
}

type listener struct {
	riverdriver.Listener
	added  <-chan struct{}
	polled chan heard // nil unless River's own wait is under way
}

type heard struct {
	news *riverdriver.Notification
	err  error
}

func (l *listener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	if l.polled == nil {
		polled := make(chan heard, 1)
		l.polled = polled
		go func() {
			news, err := l.Listener.WaitForNotification(ctx)
			polled <- heard{news, err}
		}()
	}
	select {
	case h := <-l.polled:
		l.polled = nil
		return h.news, h.err
	case <-l.added:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + phaseQueue + `"}`}, nil
	}
}
