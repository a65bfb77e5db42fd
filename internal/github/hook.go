package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/palantir/go-githubapp/githubapp"
)

// Delivery is a webhook whose signature is right.
type Delivery struct {
	ID      string // kept on redelivery
	Signals []Signal
}

// Key identifies one of the delivery's signals, however often and by whichever way that arrives.
func (d Delivery) Key(i int) string {
	return fmt.Sprintf("%s-%d", cmp.Or(d.Signals[i].Source, "delivery-"+d.ID), i)
}

// ErrBadDelivery marks a request that is the sender's fault.
var ErrBadDelivery = errors.New("bad delivery")

// Dispatcher checks signatures, decodes deliveries, and passes those that hold
// signals to accept. It answers only after accept has returned. It leaves
// answering to refuse when anything fails.
func Dispatcher(
	secret string, accept func(context.Context, Delivery) error, refuse func(http.ResponseWriter, error),
) http.Handler {
	return githubapp.NewEventDispatcher([]githubapp.EventHandler{eventHandler(accept)}, secret,
		githubapp.WithResponseCallback(func(w http.ResponseWriter, _ *http.Request, _ string, _ bool) {
			w.WriteHeader(http.StatusAccepted)
		}),
		githubapp.WithErrorCallback(func(w http.ResponseWriter, _ *http.Request, err error) {
			if invalid, ok := errors.AsType[githubapp.ValidationError](err); ok {
				err = errors.Join(ErrBadDelivery, invalid.Cause)
			}
			refuse(w, err)
		}))
}

type eventHandler func(context.Context, Delivery) error

func (eventHandler) Handles() []string { return handledEvents() }

func (accept eventHandler) Handle(ctx context.Context, event, id string, body []byte) error {
	signals, err := Decode(event, body)
	if err != nil {
		return errors.Join(ErrBadDelivery, err)
	}
	if len(signals) == 0 {
		return nil
	}
	return accept(ctx, Delivery{ID: id, Signals: signals})
}
