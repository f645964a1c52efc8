package peer_test

import (
	"bytes"
	"net/netip"
	"testing"

	"waypost/shared/peer"
)

func TestTheFirstUntrustedAddressFromTheRightIsTheClient(t *testing.T) {
	var proxies peer.Proxies
	if err := proxies.UnmarshalText([]byte("10.0.0.0/8, 2001:db8::1")); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ remote, lines, want string }{
		"an untrusted peer's header is ignored":  {"192.0.2.9", "198.51.100.1", "192.0.2.9"},
		"a made-up first entry is ignored":       {"10.0.0.1", "203.0.113.7, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
		"a made-up first line is ignored":        {"10.0.0.1", "203.0.113.7\n198.51.100.1", "198.51.100.1"},
		"lines are read as one list":             {"2001:db8::1", "198.51.100.1\n10.0.0.2", "198.51.100.1"},
		"a port is dropped":                      {"10.0.0.1", "[2001:db8::5]:4711", "2001:db8::5"},
		"a mapped address is an IPv4 address":    {"::ffff:10.0.0.1", "::ffff:198.51.100.1", "198.51.100.1"},
		"nothing is believed beyond a bad entry": {"10.0.0.1", "203.0.113.7, unknown", "10.0.0.1"},
		"a proxy without a header is the client": {"10.0.0.1", "", "10.0.0.1"},
	} {
		if got := proxies.Client(netip.MustParseAddr(c.remote), bytes.Split([]byte(c.lines), []byte("\n"))); got.String() != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestAnIPv6NetworkIsOneSubscriber(t *testing.T) {
	subscriber := func(addr string) string { return peer.Subscriber(netip.MustParseAddr(addr)) }
	if subscriber("2001:db8::1") != subscriber("2001:db8::2") || subscriber("2001:db8::1") == subscriber("2001:db8:0:1::1") || subscriber("192.0.2.1") == subscriber("192.0.2.2") {
		t.Error("subscribers are not an IPv4 address or an IPv6 /64")
	}
}
