package secret_test

import (
	"fmt"
	"strings"
	"testing"

	"waypost/shared/secret"
)

func TestOnlyTheRightPasswordMatches(t *testing.T) {
	passwords := secret.NewPasswords(1)
	hash, err := passwords.Hash(t.Context(), "open sesame")
	if err != nil || !secret.IsPasswordHash(hash) {
		t.Fatalf("hash %q, %v", hash, err)
	}
	for _, c := range []struct {
		password, hash string
		want           bool
	}{{"open sesame", hash, true}, {"Open sesame", hash, false}, {"", "", false}} {
		if got, err := passwords.Check(t.Context(), c.password, c.hash); err != nil || got != c.want {
			t.Errorf("%q against %q gives %v, %v", c.password, c.hash, got, err)
		}
	}
	costly := strings.Replace(hash, "m=19456", "m=4194304", 1)
	if _, err := passwords.Check(t.Context(), "open sesame", costly); err == nil {
		t.Error("a hash that asks for 4 GiB was computed")
	}
}

func TestIDsAreDistinctWithinAMillisecond(t *testing.T) {
	seen := map[string]bool{}
	for range 10_000 {
		id := secret.NewID()
		if len(id) != 20 || seen[id] {
			t.Fatalf("id %q, seen before: %v", id, seen[id])
		}
		seen[id] = true
	}
}

func TestTheSecretDoesNotPrint(t *testing.T) {
	if text := fmt.Sprintf("%v %+v", secret.Key("hunter2"), struct{ Key secret.Key }{"hunter2"}); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}
