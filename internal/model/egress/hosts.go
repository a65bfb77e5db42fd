package egress

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A hostPort is a well-formed name or address in lower case, and a port.
type hostPort struct {
	host string
	port uint16 // 0 in a pattern that names none
}

// The last label starts with a letter, so no name is a number to some resolver.
var hostName = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}$`)

func parseHostPort(text string) (h hostPort, ok bool) {
	host := strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	if name, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return h, false
		}
		host, h.port = name, uint16(number)
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		h.host = addr.Unmap().String()
		return h, addr.Zone() == ""
	}
	h.host = strings.TrimSuffix(strings.ToLower(host), ".")
	return h, len(h.host) <= 253 && hostName.MatchString(h.host)
}

func (h hostPort) address() string { return net.JoinHostPort(h.host, strconv.Itoa(int(h.port))) }

func (h hostPort) onWebPort() bool { return h.port == 80 || h.port == 443 }

// String is the narrowest pattern that allows h.
func (h hostPort) String() string {
	if h.onWebPort() {
		return h.host
	}
	return h.address()
}

// A hostPattern is a host, or with "*." before it, every host under that one.
type hostPattern struct {
	hostPort
	wildcard bool
}

func parseHostPattern(text string) (p hostPattern, ok bool) {
	text, p.wildcard = strings.CutPrefix(strings.TrimSpace(text), "*.")
	p.hostPort, ok = parseHostPort(text)
	return p, ok
}

// covers leaves it to the caller what a pattern without a port means.
func (p hostPattern) covers(h hostPort) bool {
	if p.port != 0 && p.port != h.port {
		return false
	}
	if p.wildcard {
		return strings.HasSuffix(h.host, "."+p.host)
	}
	return h.host == p.host
}

func (p *Proxy) allows(h hostPort) bool {
	return p.anyPublic || slices.ContainsFunc(p.hosts, func(text string) bool {
		pattern, ok := parseHostPattern(text)
		return ok && pattern.covers(h) && (pattern.port != 0 || h.onWebPort())
	})
}

// hostSet keeps the first hosts that it is given.
type hostSet struct {
	mu    sync.Mutex
	hosts []string
}

func (s *hostSet) add(h hostPort, limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.hosts) < limit && !slices.Contains(s.hosts, h.String()) {
		s.hosts = append(s.hosts, h.String())
	}
}

func (s *hostSet) sorted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(slices.Values(s.hosts))
}

var (
	// notPublic adds to what net/netip calls private or not global.
	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier NAT, VPNs, and one cloud's metadata
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/32"), // Teredo and 6to4 wrap any IPv4 address
		netip.MustParsePrefix("2002::/16"),
	}
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

func isPublic(addr netip.Addr) bool {
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!inAny(notPublic, addr)
}

func inAny(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}

// privateList is the operator's exceptions to the rule that only public
// addresses are reached. A host without a port is excepted on all of them.
type privateList struct {
	hosts  []hostPattern
	ranges []netip.Prefix
}

func parsePrivateList(entries []string) (list privateList, err error) {
	for _, entry := range entries {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(entry)); err == nil {
			list.ranges = append(list.ranges, prefix)
		} else if pattern, ok := parseHostPattern(entry); ok {
			list.hosts = append(list.hosts, pattern)
		} else {
			return list, fmt.Errorf("the private host %q is not a name, an address or a CIDR range", entry)
		}
	}
	return list, nil
}

// permits reports whether h may be reached at one of its addresses.
func (l privateList) permits(h hostPort, addr netip.Addr) bool {
	return isPublic(addr) || inAny(l.ranges, addr) || slices.ContainsFunc(l.hosts, func(p hostPattern) bool {
		return p.covers(h) || p.covers(hostPort{addr.String(), h.port})
	})
}
