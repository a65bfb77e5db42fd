// Brittle is the server that the crash test kills. It is `colony serve` with short timers, and
// before and after each commit it calls the address in its argument, if it has one, to say where it is.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
)

const storePackage = "colony.example/colony/internal/engine/store."

func main() {
	config, err := settings.FromEnvironment(os.Getenv)
	if err != nil {
		log.Fatal(err)
	}
	config.Log, config.Supervisor = os.Stderr, filepath.Join(filepath.Dir(os.Args[0]), "supervisor")
	config.Backoff = 100 * time.Millisecond
	config.PublishGap = 100 * time.Millisecond
	config.PollTick = 300 * time.Millisecond
	config.Lease, config.Clock = lease, clock{config.Clock, filepath.Join(config.DataDir, "lapses")}
	if len(os.Args) > 1 {
		config.AroundCommit = func(commit func() error) error {
			report(os.Args[1], "before")
			defer report(os.Args[1], "after")
			return commit()
		}
	}
	colony, err := server.Start(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(colony.URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // it ends with the test, at the latest
}

const lease = 5 * time.Minute

// clock is ahead by a lease for each byte of a file, and ticks often.
type clock struct {
	clockwork.Clock
	lapses string
}

func (c clock) Now() time.Time {
	text, _ := os.ReadFile(c.lapses) // there is none at first
	return time.Now().Add(time.Duration(len(text)) * lease)
}

func (c clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func (c clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

func (c clock) NewTicker(d time.Duration) clockwork.Ticker { return c.Clock.NewTicker(d / 75) }

func report(address, side string) {
	response, err := http.PostForm(address, url.Values{"point": {side + " " + storeMethod()}})
	if err != nil {
		log.Fatal(err)
	}
	response.Body.Close()
}

// storeMethod names the call into the store that is on this goroutine's stack.
func storeMethod() (name string) {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, storePackage) {
			name = frame.Function[strings.LastIndex(frame.Function, ".")+1:]
		}
	}
	return name
}
