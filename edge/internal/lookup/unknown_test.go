package lookup

import (
	"testing"
	"time"
)

func TestOnlyAPersistentMissIsRememberedAndOnlyUntilANoticeOrBriefly(t *testing.T) {
	const name, generation = 42, 7
	var u unknownNames
	for i := range repeatedMisses {
		if u.has(name, generation, 0) {
			t.Fatalf("remembered after %d misses", i)
		}
		u.add(name, generation, 0)
	}
	if !u.has(name, generation, shortTTL-1) || u.has(name, generation, shortTTL) || u.has(name, generation+1, 0) {
		t.Errorf("slot %+v", u.slots[name])
	}
	if u.add(name, generation, time.Minute); u.has(name, generation, time.Minute) {
		t.Error("misses of a minute ago still count")
	}
}
