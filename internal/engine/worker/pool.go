package worker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/engine/store"
)

// beatsPerLease leaves a server several tries before it must stop writing, which is at half the lease.
const beatsPerLease = 8

// WorkerPool is one server's workers, and its lease on their jobs.
type WorkerPool struct {
	config  Config
	renewed atomic.Pointer[time.Time] // when the last renewal that succeeded was sent
	retire  func()

	mu       sync.Mutex
	queue    *river.Client[*sql.Tx]
	draining bool
}

// Start takes over from whoever last had the data folder, and works jobs until Drain.
func (c *WorkerPool) Start(ctx context.Context, config Config) error {
	c.config = config
	if err := c.join(ctx); err != nil {
		return err
	}
	c.retire = inBackground(context.WithoutCancel(ctx), c.keepLease)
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

func (c *WorkerPool) join(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.draining {
		return nil
	}
	asked := time.Now()
	name, err := c.config.Store.Join(ctx, c.config.Place, c.config.Workers)
	if err == nil {
		err = c.config.Store.Recover(ctx)
	}
	if err == nil {
		c.queue, err = newQueue(c.config, name)
	}
	if err == nil {
		c.renewed.Store(&asked)
		err = c.queue.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		c.queue = nil
		return fmt.Errorf("starting work: %w", err)
	}
	return nil
}

// keepLease renews it, takes over from the servers that have lost theirs, and leads when that is this server's turn.
func (c *WorkerPool) keepLease(ctx context.Context) {
	if !c.config.Store.Shared() { // the data folder's lock is all the lease that it needs
		c.config.Lead(ctx)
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
	for beats := time.Tick(c.config.Lease / beatsPerLease); ; {
		leads, err := c.beat(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, store.ErrLeaseLost) || c.silence() > c.config.Lease:
			c.config.Log.Warn("this server has lost its lease, and is dropping its work")
			stepDown()
			c.dropWork(ctx)
			err = c.join(ctx)
		case leads && resign == nil:
			resign = inBackground(ctx, c.config.Lead)
		}
		if err != nil {
			c.config.Log.Error("keeping the lease", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-beats:
		}
	}
}

func (c *WorkerPool) beat(ctx context.Context) (leads bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Lease/3)
	defer cancel()
	asked := time.Now()
	if leads, err = c.config.Store.Renew(ctx); err != nil {
		return false, err
	}
	if c.working() == nil { // it renewed the lease of a start that then failed
		return false, store.ErrLeaseLost
	}
	c.renewed.Store(&asked)
	return leads, errors.Join(c.config.Store.Expire(ctx, c.config.Lease), c.config.Store.Recover(ctx))
}

func (c *WorkerPool) silence() time.Duration { return time.Since(*c.renewed.Load()) }

func (c *WorkerPool) working() *river.Client[*sql.Tx] {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.queue
}

func (c *WorkerPool) dropWork(ctx context.Context) {
	if queue := c.working(); queue != nil {
		_ = queue.StopAndCancel(context.WithoutCancel(ctx)) // it fails only when its context ends
	}
}

// MayWrite is asked before each write to GitHub. A server that was frozen, or cut off from the
// database, may have lost its work to another, which could make the same write.
func (c *WorkerPool) MayWrite() error {
	if c.renewed.Load() != nil && c.config.Store.Shared() && c.silence() > c.config.Lease/2 {
		return errors.New("this server has not been able to renew its lease")
	}
	return nil
}

// Drain lets phases finish within the grace period, and interrupts the rest for the next start to repeat.
func (c *WorkerPool) Drain() error {
	c.mu.Lock()
	queue := c.queue
	c.draining = true
	c.mu.Unlock()
	if queue == nil {
		return nil
	}
	return queue.Stop(context.Background())
}

// Leave gives up the lead and the lease, after Drain.
func (c *WorkerPool) Leave() error {
	if c.retire == nil {
		return nil
	}
	c.retire()
	c.config.Phases.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return c.config.Store.Leave(ctx)
}
