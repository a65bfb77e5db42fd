package sandbox

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"

	"golang.org/x/net/netutil"
)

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
