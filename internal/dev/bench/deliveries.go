package main

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const (
	probotPackage = "probot@14.3.2"
	connections   = 64
	payloadSize   = 12 << 10
	rounds        = 3
	warmUp, spell = 2 * time.Second, 3 * time.Second
)

//go:embed probot.mjs
var probotServer []byte

// deliveries floods Colony and Probot in turn with the same webhooks.
func (b *bench) deliveries() {
	peer := filepath.Join(b.dir, "probot")
	execute("", "npm", "install", "--prefix", peer, "--no-audit", "--no-fund", probotPackage)
	check(os.WriteFile(filepath.Join(peer, "server.mjs"), probotServer, 0o600))

	b.compare("Deliveries stored, then acknowledged: CI results", 1, func(repo *githubsim.Repo) {
		check(repo.ReportCheck(must(repo.Resolve("main")), githubsim.CheckRun{Name: "test", Conclusion: "success"}))
	})
	b.compare("The same for labels, each of which then costs requests to GitHub", 1, func(repo *githubsim.Repo) {
		repo.OpenIssue(maintainer, "A", "B").Label(maintainer, "bug")
	})
	b.compare("Deliveries ignored: new issues with no label", 2, func(repo *githubsim.Repo) {
		repo.OpenIssue(maintainer, "A", "B")
	})
}

// compare uses the last webhook that cause gives rise to.
func (b *bench) compare(measure string, least float64, cause func(*githubsim.Repo)) {
	r := b.newRig()
	defer r.close()
	repo := r.addRepo("app", githubsim.Files{"a": "a"})
	r.start()
	held := r.hub.HoldDeliveries()
	cause(repo)
	caused := held()
	webhook := padded(caused[len(caused)-1])

	address := freeAddress()
	_, port, _ := strings.Cut(address, ":")
	probot := exec.Command("node", filepath.Join(b.dir, "probot", "server.mjs"), port, r.hub.WebhookSecret)
	probot.Env = []string{"PRIVATE_KEY=" + string(r.hub.PrivateKey), "API_URL=" + r.hub.APIURL}
	check(probot.Start())
	defer kill(probot)
	awaitListening(address)

	var ours, theirs []float64
	var slowest []time.Duration
	for range rounds {
		check(r.server.Process.Signal(syscall.SIGSTOP)) // or its backlog would take the cores from Probot
		rate, _ := flood("http://"+address+"/", r.hub.WebhookSecret, webhook)
		theirs = append(theirs, rate)
		check(r.server.Process.Signal(syscall.SIGCONT))
		rate, p99 := flood(r.hook, r.hub.WebhookSecret, webhook)
		ours, slowest = append(ours, rate), append(slowest, p99)
	}
	ratio, p99 := median(ours)/median(theirs), median(slowest)
	b.row(measure, fmt.Sprintf("%.0f/s, p99 %d ms", median(ours), p99.Milliseconds()),
		fmt.Sprintf("Probot %.0f/s: %.2f×", median(theirs), ratio),
		fmt.Sprintf("≥ %.0f×, p99 < 100 ms", least), ratio >= least && p99 < 100*time.Millisecond)
}

// padded brings a payload up to size with fields like those that real ones have, and the simulator's lack.
func padded(d githubsim.Delivery) githubsim.Delivery {
	body := bytes.TrimSuffix(bytes.TrimSpace(d.Payload), []byte("}"))
	body = append(body, `,"enterprise":{"id":1`...)
	for i := 0; len(body) < payloadSize; i++ {
		body = fmt.Appendf(body, `,"other_%d_url":"https://github.example.com/api/v3/repos/acme/app/other"`, i)
	}
	d.Payload = fmt.Append(body, "}}")
	return d
}

// flood keeps each connection busy with one request after another.
// It writes them by hand, to take little of the cores that it shares.
func flood(address, secret string, d githubsim.Delivery) (perSecond float64, p99 time.Duration) {
	target, mac := must(url.Parse(address)), hmac.New(sha256.New, []byte(secret))
	mac.Write(d.Payload)
	signature, from := mac.Sum(nil), time.Now().Add(warmUp)
	waits := make([][]time.Duration, connections)
	var senders errgroup.Group
	for i := range waits {
		senders.Go(func() error {
			conn := must(net.Dial("tcp", target.Host))
			defer conn.Close()
			id, replies := rand.Text(), bufio.NewReader(conn)
			request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n"+
				"Content-Length: %d\r\nX-GitHub-Event: %s\r\nX-Hub-Signature-256: sha256=%x\r\nX-GitHub-Delivery: %s\r\n\r\n%s",
				target.Path, target.Host, len(d.Payload), d.Event, signature, id, d.Payload)
			idAt := bytes.Index(request, []byte(id))
			for sent := time.Now(); sent.Before(from.Add(spell)); sent = time.Now() {
				copy(request[idAt:], rand.Text())
				must(conn.Write(request))
				reply, err := http.ReadResponse(replies, nil)
				if err != nil {
					return err
				}
				reply.Body.Close()
				if reply.StatusCode/100 != 2 {
					return errors.New(address + " answered " + reply.Status)
				}
				if sent.After(from) {
					waits[i] = append(waits[i], time.Since(sent))
				}
			}
			return nil
		})
	}
	check(senders.Wait())
	all := slices.Sorted(slices.Values(slices.Concat(waits...)))
	return float64(len(all)) / spell.Seconds(), all[len(all)*99/100]
}
