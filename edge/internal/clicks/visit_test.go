package clicks

import (
	"bytes"
	"net/netip"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"waypost/edge/internal/clicks/spool"
)

func TestAVisitOfVersion1IsReadAsNoScan(t *testing.T) {
	const payload = "\x01\x02\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xc0\x00\x02\x01" + "\x03\x02\x04\x00\x01\x00" + "\x01l\x01w\x00" + "curl" + "r" + "de"
	want := Visit{
		UnixMilli: 0x201, Addr: netip.MustParseAddr("192.0.2.1"), Rule: 3, Variant: 2, Owner: AppendOwner(nil, "l", "w", ""),
		Agent: []byte("curl"), Referrer: []byte("r"), Language: []byte("de"),
	}
	if got := (Visit{Scan: true}); !got.Decode([]byte(payload)) || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAVisitComesOutOfTheSpoolAsItWentIn(t *testing.T) {
	s, err := spool.Open(t.TempDir(), 64<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	rapid.Check(t, func(t *rapid.T) {
		header := func() []byte {
			return bytes.Repeat([]byte{rapid.Byte().Draw(t, "byte")}, rapid.SampledFrom([]int{1, 200, 512, 1 << 15, 1<<15 + 1}).Draw(t, "length"))
		}
		want := Visit{
			UnixMilli: rapid.Int64().Draw(t, "time"), Addr: netip.MustParseAddr("2001:db8::1"), Variant: rapid.Byte().Draw(t, "variant"),
			Scan: rapid.Bool().Draw(t, "scan"), Owner: AppendOwner(nil, "l", "w", "d"), Agent: header(), Referrer: header(), Language: header(),
		}
		want.AppendTo(s)
		s.Cut()
		batch, equal := s.Next(), 0
		err := s.Read(batch, func(payload []byte) {
			if got := new(Visit); got.Decode(payload) && reflect.DeepEqual(*got, want) {
				equal++
			}
		})
		if err != nil || s.Done(batch) != nil || equal != 1 {
			t.Fatalf("%d visits came out as %+v: %v", equal, want, err)
		}
	})
}
