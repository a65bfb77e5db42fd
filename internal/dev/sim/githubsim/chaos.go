package githubsim

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"net/http"
	"time"
)

// Chaos has the probability of each mishap. A webhook or a request suffers at
// most one, so those of each group add up. The zero value is calm.
type Chaos struct {
	Seed uint64

	// For webhooks, except those passed to Redeliver.
	Drop, Repeat, Delay float64
	MaxDelay            time.Duration // 200 ms by default

	// For requests to the API and to git. The last three befall only an installation's.
	FailBefore, FailAfter, CutAfter        float64
	RateLimit, SecondaryLimit, ExpireToken float64
}

// A Mishap is a kind of thing that chaos does, named as its field of [Chaos].
type Mishap string

// The mishaps.
const (
	MishapDrop           Mishap = "Drop"
	MishapRepeat         Mishap = "Repeat"
	MishapDelay          Mishap = "Delay"
	MishapFailBefore     Mishap = "FailBefore"
	MishapFailAfter      Mishap = "FailAfter"
	MishapCutAfter       Mishap = "CutAfter"
	MishapRateLimit      Mishap = "RateLimit"
	MishapSecondaryLimit Mishap = "SecondaryLimit"
	MishapExpireToken    Mishap = "ExpireToken"
)

var errDropped = errors.New("dropped by chaos")

type chaos struct {
	Chaos
	// Apart, so that neither's sequence depends on how the two interleave.
	forWebhooks, forRequests *rand.Rand
}

// SetChaos replaces the probabilities, and starts again from the seed.
func (s *Server) SetChaos(c Chaos) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chaos = chaos{c, rand.New(rand.NewPCG(c.Seed, 1)), rand.New(rand.NewPCG(c.Seed, 2))}
}

// Mishaps counts what chaos has done since the server started.
func (s *Server) Mishaps() map[Mishap]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.mishaps)
}

type chance struct {
	mishap      Mishap
	probability float64
}

// draw returns "" for no mishap.
func (s *Server) draw(dice *rand.Rand, chances ...chance) Mishap {
	roll := dice.Float64()
	for _, c := range chances {
		if roll -= c.probability; roll < 0 {
			s.mishaps[c.mishap]++
			return c.mishap
		}
	}
	return ""
}

// deliver is Redeliver through chaos. It does not wait for a late delivery.
func (s *Server) deliver(d Delivery) Delivery {
	mishap, delay := s.webhookMishap()
	if mishap == MishapRepeat || mishap == MishapDelay {
		s.inBackground(func() {
			select {
			case <-time.After(delay):
				s.Redeliver(d)
			case <-s.closing:
			}
		})
	}
	switch mishap {
	case MishapDelay:
		return d
	case MishapDrop:
		return s.attempt(d, func(string, Delivery) (int, error) { return 0, errDropped })
	default:
		return s.Redeliver(d)
	}
}

func (s *Server) webhookMishap() (mishap Mishap, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chaos
	if len(s.webhooks.urls) == 0 {
		return "", 0
	}
	mishap = s.draw(c.forWebhooks, chance{MishapDrop, c.Drop}, chance{MishapRepeat, c.Repeat},
		chance{MishapDelay, c.Delay})
	return mishap, time.Duration(c.forWebhooks.Int64N(int64(cmp.Or(c.MaxDelay, 200*time.Millisecond))))
}

// requestMishap returns nil to let a request through.
func (s *Server) requestMishap(a arrival) *Fault {
	if !a.api && !a.git {
		return nil
	}
	c := s.chaos
	chances := []chance{{MishapFailBefore, c.FailBefore}, {MishapFailAfter, c.FailAfter}, {MishapCutAfter, c.CutAfter}}
	if a.token != nil {
		chances = append(chances, chance{MishapRateLimit, c.RateLimit}, chance{MishapSecondaryLimit, c.SecondaryLimit},
			chance{MishapExpireToken, c.ExpireToken})
	}
	var f Fault
	switch mishap := s.draw(c.forRequests, chances...); mishap {
	case MishapFailBefore, MishapFailAfter:
		statuses := []int{
			http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
		}
		f = Fault{Status: statuses[c.forRequests.IntN(len(statuses))], AfterApplying: mishap == MishapFailAfter}
	case MishapCutAfter:
		f = Fault{AfterApplying: true}
	case MishapRateLimit:
		f = RateLimit(a.time.Add(time.Second))
	case MishapSecondaryLimit:
		f = SecondaryRateLimit(time.Second)
	case MishapExpireToken:
		a.token.expires = time.Time{}
		return nil
	default:
		return nil
	}
	if a.git && f.Status == http.StatusForbidden {
		f.Status = http.StatusTooManyRequests // Git shows no headers, and a 403 would mean no access.
	}
	return &f
}
