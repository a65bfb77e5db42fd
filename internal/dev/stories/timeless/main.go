// Timeless is colony with a clock that stands still, but for a minute at each SIGUSR1.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/ui/cli"
)

func main() {
	clock, minutes := clockwork.NewFakeClock(), make(chan os.Signal, 1)
	signal.Notify(minutes, syscall.SIGUSR1)
	go func() {
		for range minutes {
			clock.Advance(time.Minute)
		}
	}()
	os.Exit(cli.Main(clockwork.AddToContext(context.Background(), clock)))
}
