package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/job/prepare"
)

// beatsPerLease leaves a server several tries before it must stop writing, which is at half the lease.
const beatsPerLease = 8

// Pool is one server's workers, and its lease on their jobs.
type Pool struct {
	worker
	renewed   atomic.Pointer[time.Time] // when the last renewal that succeeded was sent
	stopLease func()

	mu       sync.Mutex
	running  queue.Workers
	draining bool
}

// Start takes over from whoever last had the data folder, and works jobs until Drain.
func (p *Pool) Start(ctx context.Context, config Config) error {
	return p.start(ctx, worker{config, config.Phases, config.Publisher, prepare.Examine})
}

func (p *Pool) start(ctx context.Context, w worker) error {
	p.worker = w
	if err := p.join(ctx); err != nil {
		return err
	}
	p.stopLease = inBackground(context.WithoutCancel(ctx), p.keepLease)
	return nil
}

// inBackground returns a function that ends the work and waits for it.
func inBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (p *Pool) join(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.draining {
		return nil
	}
	asked := p.Store.Clock.Now()
	name, err := p.Store.Join(ctx, p.Place, p.Workers)
	if err == nil {
		err = p.Store.Recover(ctx)
	}
	if err == nil {
		p.running, err = p.Store.Workers(queue.Config{
			Name: name, Phase: p.runPhase, Checkup: p.checkup, Warm: p.warm, Publish: p.publish,
			Phases: p.Workers, Grace: p.Grace, Log: p.Log,
		})
	}
	if err == nil {
		p.renewed.Store(&asked)
		err = p.running.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		p.running = nil
		return fmt.Errorf("starting work: %w", err)
	}
	return nil
}

// keepLease renews it, takes over from the servers that have lost theirs, and leads when that is this server's turn.
func (p *Pool) keepLease(ctx context.Context) {
	if !p.Store.Shared() { // the data folder's lock is all the lease that it needs
		p.Lead(ctx)
		return
	}
	var resign func()
	stepDown := func() {
		if resign != nil {
			resign()
			resign = nil
		}
	}
	defer stepDown()
	beats := p.Store.Clock.NewTicker(p.Lease / beatsPerLease)
	defer beats.Stop()
	for {
		leads, err := p.renewLease(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, store.ErrLeaseLost) || p.silence() > p.Lease:
			p.Log.Warn("this server has lost its lease, and is dropping its work")
			stepDown()
			p.dropWork(ctx)
			err = p.join(ctx)
		case leads && resign == nil:
			resign = inBackground(ctx, p.Lead)
		}
		if err != nil {
			p.Log.Error("keeping the lease", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-beats.Chan():
		}
	}
}

func (p *Pool) renewLease(ctx context.Context) (leads bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, p.Lease/3)
	defer cancel()
	asked := p.Store.Clock.Now()
	if leads, err = p.Store.Renew(ctx); err != nil {
		return false, err
	}
	if p.working() == nil { // it renewed the lease of a start that then failed
		return false, store.ErrLeaseLost
	}
	p.renewed.Store(&asked)
	return leads, errors.Join(p.Store.Expire(ctx, p.Lease), p.Store.Recover(ctx))
}

func (p *Pool) silence() time.Duration { return p.Store.Clock.Since(*p.renewed.Load()) }

func (p *Pool) working() queue.Workers {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running
}

func (p *Pool) dropWork(ctx context.Context) {
	if workers := p.working(); workers != nil {
		_ = workers.StopAndCancel(context.WithoutCancel(ctx)) // it fails only when its context ends
	}
}

// MayWrite is asked before each write to GitHub. A server that was frozen, or cut off from the
// database, may have lost its work to another, which could make the same write.
func (p *Pool) MayWrite() error {
	if p.renewed.Load() != nil && p.Store.Shared() && p.silence() > p.Lease/2 {
		return errors.New("this server has not been able to renew its lease")
	}
	return nil
}

// Drain lets phases finish within the grace period, and interrupts the rest for the next start to repeat.
func (p *Pool) Drain() error {
	p.mu.Lock()
	workers := p.running
	p.draining = true
	p.mu.Unlock()
	if workers == nil {
		return nil
	}
	return workers.Stop(context.Background())
}

// Leave gives up the lead and the lease, after Drain.
func (p *Pool) Leave() error {
	if p.stopLease == nil {
		return nil
	}
	p.stopLease()
	p.phases.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return p.Store.Leave(ctx)
}
