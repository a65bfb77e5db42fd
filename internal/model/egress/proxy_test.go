package egress

import (
	"fmt"
	"net/http"
	"testing"
)

func TestOnlyAllowedHostsAreReached(t *testing.T) {
	n := newInternet(t, sayWhere)
	agent := newRig(t, n.config(), access{
		Hosts: []string{"Registry.test", "*.example.com", "git.test:2222", "*", "bad host"},
	})
	setup := newRig(t, n.config(), access{AnyPublicHost: true})

	equal(t, "https", n.get(agent, "https://cdn.example.com/a").body, "cdn.example.com/a")
	equal(t, "http", n.get(agent, "http://registry.test/@a%2fb?c;d").body, "registry.test/@a%2fb?c;d")
	for _, address := range []string{"REGISTRY.test.:443", "a.b.example.com:80", "git.test:2222"} {
		equal(t, address, agent.reaches(address), true)
	}
	equal(t, "used", agent.Used(), []string{"a.b.example.com", "cdn.example.com", "git.test:2222", "registry.test"})

	refused := []string{
		"203.0.113.7:443", "[2001:db8::1]:443", "[2001:db8::1]:22", "example.com:443", "git.test:443",
		"notexample.com:443", "registry.test.listener.test:443", "registry.test:22",
	}
	n.seen()
	for _, address := range refused {
		equal(t, address, agent.reaches(address), false)
	}
	equal(t, "plain http", n.get(agent, "http://git.test/").status, http.StatusForbidden)
	equal(t, "traffic, lookups included", n.seen(), "")

	// What setup used, and the report names, is just what it takes to allow it.
	widened := newRig(t, n.config(), access{Hosts: agent.Refused()})
	for _, address := range refused {
		equal(t, address, setup.reaches(address) && widened.reaches(address), true)
	}
	equal(t, "hosts", agent.Refused(), setup.Used())
}

func TestPublishedHostsAreFewAndWellFormed(t *testing.T) {
	r := newRig(t, newInternet(t, sayWhere).config(), access{})
	for _, address := range []string{
		"a.test", "a.test:0", "a.test:99999", "*.test:443", "a(b).test:443",
		"2130706433:80", "0x7f.1:80", "[fe80::1%25eth0]:80",
	} {
		_, status := r.connect(address)
		equal(t, address, status, "400")
	}
	equal(t, "refused", r.Refused(), nil)
	for i := range 2 * maxRefused {
		r.reaches(fmt.Sprintf("h%d.test:443", i))
	}
	equal(t, "number refused", len(r.Refused()), maxRefused)
}

func TestPrivateAddressesMustBeListed(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1",
		"169.254.1.1", "100.64.0.1", "224.0.0.1", "255.255.255.255",
		"::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::1",
	} {
		n := newInternet(t, sayWhere)
		n.names["inside.test"] = []string{address}
		literal := hostPort{address, 8080}.address()
		allowed, cfg := access{AnyPublicHost: true}, n.config()
		r := newRig(t, cfg, allowed)
		if r.reaches(literal) || r.reaches("inside.test:8080") ||
			n.get(r, "http://inside.test/").status != http.StatusForbidden {
			t.Errorf("%s was reached", address)
		}
		equal(t, "traffic", n.seen(), "inside.test inside.test")

		cfg.AllowPrivate = []string{address}
		if r := newRig(t, cfg, allowed); !r.reaches(literal) || !r.reaches("inside.test:8080") {
			t.Errorf("%s was not reached once listed", address)
		}
	}
}

func TestTheOperatorsListOpensOnlyWhatItNames(t *testing.T) {
	n := newInternet(t, sayWhere)
	n.names = map[string][]string{"a.corp.test": {"10.9.0.1"}, "cache.test": {"10.9.0.2"}, "ranged.test": {"10.1.0.9"}}
	cfg := n.config()
	cfg.AllowPrivate = []string{"*.corp.test", "cache.test:8081", "10.1.0.0/16"}
	setup, agent := newRig(t, cfg, access{AnyPublicHost: true}), newRig(t, cfg, access{})
	for address, want := range map[string]bool{
		"a.corp.test:9000": true, "cache.test:8081": true,
		"ranged.test:443": true, "cache.test:22": false, "10.9.0.1:443": false,
	} {
		equal(t, address, setup.reaches(address), want)
		equal(t, address+" when not allowed", agent.reaches(address), false)
	}
}

func TestTheAddressThatWasCheckedIsDialled(t *testing.T) {
	n := newInternet(t, sayWhere)
	n.names = map[string][]string{"mixed.example.com": {"10.0.0.1", publicAddress}, "absent.example.com": nil}
	r := newRig(t, n.config(), access{AnyPublicHost: true})
	n.get(r, "https://mixed.example.com/")
	equal(t, "https", n.seen(), "mixed.example.com "+publicAddress+":443")
	n.get(r, "http://mixed.example.com/")
	equal(t, "http", n.seen(), "mixed.example.com "+publicAddress+":80")
	equal(t, "no such host", n.get(r, "http://absent.example.com/").status, http.StatusBadGateway)
	equal(t, "used and refused", append(r.Used(), r.Refused()...), []string{"mixed.example.com"})
}
