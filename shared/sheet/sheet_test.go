package sheet_test

import (
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/sheet"
)

func TestOnlyWhatASpreadsheetWouldChangeIsGuarded(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "plain": "plain", "a=b": "a=b", "é": "é",
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\t=1": "'\t=1", "  =1": "'  =1", "＝1": "'＝1", "'tis": "''tis",
	} {
		if got := sheet.Guard(text); got != want {
			t.Errorf("Guard(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAnotherProgramsApostropheStays(t *testing.T) {
	if got := sheet.Unguard("'tis"); got != "'tis" {
		t.Errorf("got %q", got)
	}
}

func TestGuardedTextComesBackUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("'=+-@ \ta＝"))).Draw(t, "text")
		if got := sheet.Unguard(sheet.Guard(text)); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}
