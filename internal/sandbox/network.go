package sandbox

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
)

const (
	// gatewayAddress is on a box's own loopback. The port is below the
	// ephemeral range, and not one that a repository's tests would pick.
	gatewayAddress = "127.0.0.1:29117"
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
		b.GatewayURL = "http://" + gatewayAddress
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

// sendListener opens a port on the supervisor's network and gives it to Colony.
// A socket stays in the namespace that it was made in, so Colony accepts the
// command's connections itself and nothing has to forward them.
func sendListener(colony *net.UnixConn, address string) error {
	listener, err := net.Listen("tcp4", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	defer file.Close()
	return sendFiles(colony, file)
}

func receiveListener(supervisor *net.UnixConn) (net.Listener, error) {
	files, err := receiveFiles(supervisor, 1)
	if err != nil {
		return nil, fmt.Errorf("receiving the gateway's port: %w", err)
	}
	defer files[0].Close()
	return net.FileListener(files[0])
}
