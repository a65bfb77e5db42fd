package settings

import (
	"crypto/x509"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/text/words"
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

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("%q is not %s", text, words.Or(choices...))
	}
}

func days(text string) (time.Duration, error) {
	n, err := positive[int64](text)
	return time.Duration(min(n, 36_500)) * 24 * time.Hour, err
}

func publicAddress(text string) (string, error) {
	address, err := webAddress(text)
	if u, _ := url.Parse(address); err != nil || u.Scheme+"://"+u.Host != address {
		return "", fmt.Errorf("%q is not an address such as https://colony.example.com, with no path", text)
	}
	return address, nil
}

func webAddress(text string) (string, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return "", fmt.Errorf("%q is not an address such as https://github.example.com", text)
	}
	address.Host = strings.ToLower(address.Host)
	return address.String(), nil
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
		_, err = price.Load(prices)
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
