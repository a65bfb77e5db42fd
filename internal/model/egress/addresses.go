package egress

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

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
