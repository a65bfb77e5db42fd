package server

import (
	"crypto/x509"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/sandbox"
)

func positive[T int | int64](text string) (T, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("%q is not a whole number above zero", text)
	}
	return T(n), nil
}

func size(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < 64<<20 || bytes > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size of at least 64MiB, such as 8GiB", text)
	}
	return int64(bytes), nil
}

func sandboxKind(text string) (sandbox.Kind, error) {
	return oneOf(text, sandbox.Bubblewrap, sandbox.Container, sandbox.None)
}

func role(text string) (Role, error) { return oneOf(text, Both, Webhooks, Workers) }

func oneOf[T ~string](text string, first, second, third T) (T, error) {
	if value := T(strings.ToLower(text)); value == first || value == second || value == third {
		return value, nil
	}
	return "", fmt.Errorf("%q is not %s, %s or %s", text, first, second, third)
}

func days(text string) (time.Duration, error) {
	n, err := positive[int64](text)
	return time.Duration(min(n, 36_500)) * 24 * time.Hour, err
}

func publicAddress(text string) (string, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") || address.Scheme+"://"+address.Host != address.String() {
		return "", fmt.Errorf("%q is not an address such as https://colony.example.com, with no path", text)
	}
	return strings.ToLower(address.String()), nil
}

func webAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return nil, fmt.Errorf("%q is not an address such as https://github.example.com", text)
	}
	address.Host = strings.ToLower(address.Host)
	return address, nil
}

func listenAddress(text string) (string, error) {
	if _, err := net.ResolveTCPAddr("tcp", text); err != nil {
		return "", fmt.Errorf("%q is not a host and port such as 127.0.0.1:8080 or :8080: %w", text, err)
	}
	return text, nil
}

func pricesFile(path string) ([]byte, error) {
	prices, err := os.ReadFile(path)
	if err == nil {
		_, err = gateway.LoadPrices(prices)
	}
	return prices, err
}

func certificatesFile(path string) ([]byte, error) {
	certificates, err := os.ReadFile(path)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(certificates) {
		err = fmt.Errorf("%s holds no PEM certificate", path)
	}
	return certificates, err
}
