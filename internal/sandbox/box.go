package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/net/netutil"

	"colony.example/colony/internal/sandbox/supervisor"
)

// Spec says what a box holds. Its folders are the host's.
type Spec struct {
	Checkout string // the working directory
	// Base is a folder that the checkout is laid over, where Sandbox.Layers allows. Commands never write it.
	Base     string
	ReadOnly bool   // the checkout cannot be written
	Home     string // HOME; the caller may put files there, and reads results with ReadFile
	// Expose lists folders to show read-only at the same path. When Colony is
	// root, they must be readable by all.
	Expose []string
	// Output is a folder that commands may write, and find at the same path: what is installed there can name it.
	Output string
	// Path and ToolEnv lead to toolchains among the exposed folders, which come before the host's.
	Path, ToolEnv []string
	// Image names a container image in a registry, to use in place of the
	// host's toolchains. It needs sh and git, and gets Config.Agents from the host.
	Image   string
	Env     []string // NAME=value, laid over the box's own
	Cache   Cache
	Gateway http.Handler // all that a command can reach; nil for no network
}

// folders are the paths that a command is told of.
type folders struct {
	checkout, home, cache, tmp, caBundle string
}

// Box runs commands, one at a time. The checkout, home and cache last from one
// to the next; processes and temporary files do not.
type Box struct {
	GatewayURL     string // as commands see it; empty without a gateway
	Home, Checkout string // as commands see them

	sandbox  *Sandbox
	spec     Spec
	scratch  string
	cache    cacheMount
	work     string       // for the overlay of a checkout on its base
	image    image        // for containers
	hostPort *http.Server // serves the gateway where commands share the host's network
}

// Open prepares a box, and pulls its image if that is missing. An image
// that cannot be used gives an *ImageError. When Colony is root, the checkout,
// home and cache pass to the unprivileged user that commands run as.
func (s *Sandbox) Open(ctx context.Context, spec Spec) (*Box, error) {
	b := &Box{sandbox: s, spec: spec}
	if err := b.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening a sandbox: %w", err), b.Close())
	}
	return b, nil
}

func (s *Spec) makeAbsolute() (err error) {
	if s.Checkout == "" || s.Home == "" {
		return errors.New("it needs a checkout and a home")
	}
	for _, dir := range []*string{&s.Checkout, &s.Home, &s.Cache.Shared, &s.Cache.Private} {
		if *dir != "" && err == nil {
			*dir, err = filepath.Abs(*dir)
		}
	}
	return err
}

func (b *Box) prepare(ctx context.Context) (err error) {
	if err := b.spec.makeAbsolute(); err != nil {
		return err
	}
	if b.sandbox, err = b.sandbox.forImage(ctx, b.spec.Image); err != nil {
		return err
	}
	s := b.sandbox
	if b.scratch, err = os.MkdirTemp(s.dir, "box-"); err != nil {
		return err
	}
	inside := s.backend.inside(b.folders(""))
	b.Home, b.Checkout = inside.home, inside.checkout
	if b.cache, err = s.prepareCache(b.spec.Cache, b.scratch); err != nil {
		return fmt.Errorf("preparing the package cache: %w", err)
	}
	if err := s.user.own(b.spec.Checkout); err != nil {
		return err
	}
	if b.spec.Output != "" {
		if err := s.user.own(b.spec.Output); err != nil {
			return err
		}
	}
	if b.spec.Base != "" && !b.spec.ReadOnly {
		if b.work, err = os.MkdirTemp(filepath.Dir(b.spec.Checkout), "work-"); err != nil {
			return err
		}
	}
	if s.caBundle != nil {
		if err := writePublic(b.folders("").caBundle, s.caBundle); err != nil {
			return err
		}
	}
	if err := b.openGateway(); err != nil {
		return err
	}
	return s.backend.prepare(ctx, b)
}

func (b *Box) folders(tmp string) folders {
	f := folders{checkout: b.spec.Checkout, home: b.spec.Home, cache: b.cache.dir, tmp: tmp}
	if b.sandbox.caBundle != nil {
		f.caBundle = filepath.Join(b.scratch, "ca.pem")
	}
	return f
}

// Close removes the box's scratch files. What the Spec named is the caller's.
func (b *Box) Close() error {
	if b.hostPort != nil {
		b.hostPort.Close()
	}
	return errors.Join(RemoveAll(b.scratch), RemoveAll(b.cache.work), RemoveAll(b.work))
}

const (
	// gatewayPort is on a box's own loopback. It is below the
	// ephemeral range, and not one that a repository's tests would pick.
	gatewayPort = 29117
	// maxConnections keeps a command from using up Colony's file descriptors.
	maxConnections = 256
)

func (b *Box) openGateway() error {
	switch {
	case b.spec.Gateway == nil:
	case b.sandbox.kind == None:
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		b.hostPort = b.serveGateway(listener)
		b.GatewayURL = "http://" + listener.Addr().String()
	default:
		b.GatewayURL = fmt.Sprint("http://127.0.0.1:", gatewayPort)
	}
	return nil
}

func (b *Box) serveGateway(listener net.Listener) *http.Server {
	server := &http.Server{
		Handler:           b.spec.Gateway,
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(b.sandbox.log.Handler(), slog.LevelDebug),
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	return server
}

func receiveListener(conn *net.UnixConn) (net.Listener, error) {
	files, err := supervisor.ReceiveFiles(conn, 1)
	if err != nil {
		return nil, fmt.Errorf("receiving the gateway's port: %w", err)
	}
	defer files[0].Close()
	return net.FileListener(files[0])
}
