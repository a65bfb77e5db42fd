package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/server"
)

const maintainer = "maintainer"

// A rig is `colony serve` with its defaults, an empty data folder and a simulated GitHub.
type rig struct {
	dir    string
	hub    *githubsim.Server
	hook   string
	server *exec.Cmd
	store  *store.Store
}

func (b *bench) newRig() *rig {
	r := &rig{dir: must(os.MkdirTemp(b.dir, "rig-"))}
	r.hub = must(githubsim.Start(filepath.Join(r.dir, "github"), githubsim.Options{}))
	return r
}

func (r *rig) addRepo(name string, files githubsim.Files) *githubsim.Repo {
	repo := must(r.hub.CreateRepo(githubsim.RepoOptions{Name: name, Files: files}))
	repo.Grant(maintainer, "write")
	return repo
}

// start returns once the server has swept its repositories for the first time.
func (r *rig) start(env ...string) {
	programs, address := filepath.Join(r.dir, "../bin"), freeAddress()
	r.server = exec.Command(filepath.Join(programs, "colony"), "serve")
	r.server.Env = append([]string{
		"PATH=" + programs + ":" + os.Getenv("PATH"), "COLONY_DATA_DIR=" + filepath.Join(r.dir, "data"),
		"COLONY_LISTEN=" + address,
		"COLONY_GITHUB_URL=" + r.hub.URL, fmt.Sprint("COLONY_GITHUB_APP_ID=", r.hub.AppID),
		"COLONY_GITHUB_PRIVATE_KEY=" + string(r.hub.PrivateKey), "COLONY_GITHUB_WEBHOOK_SECRET=" + r.hub.WebhookSecret,
	}, append(network(), env...)...)
	r.server.Stderr = must(os.Create(filepath.Join(r.dir, "log")))
	check(r.server.Start())
	awaitListening(address)
	r.hook = "http://" + address + server.HookPath
	r.hub.SetWebhookURL(r.hook)
	r.store = must(store.Open(context.Background(), filepath.Join(r.dir, "data", "colony.db")))
	r.awaitSilence(time.Second)
}

// awaitSilence returns when GitHub has had no request for so long.
func (r *rig) awaitSilence(length time.Duration) {
	for seen := -1; seen < len(r.hub.Requests()); time.Sleep(length) {
		seen = len(r.hub.Requests())
	}
}

func (r *rig) close() {
	if r.server != nil {
		kill(r.server)
		check(r.store.Close())
	}
	r.hub.Close()
}

// megabytes reads one of Linux's figures for the server's memory: VmRSS for now, or VmHWM for its peak.
func (r *rig) megabytes(field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", r.server.Process.Pid)))
	_, rest, _ := strings.Cut(string(status), field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) * 1024 / 1e6
}

func kill(cmd *exec.Cmd) {
	check(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func awaitListening(address string) {
	await(address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
