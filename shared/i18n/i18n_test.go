package i18n

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNegotiateTakesTheBestLanguageThatIsOffered(t *testing.T) {
	for header, want := range map[string]string{
		"":                             "en",
		"*":                            "en",
		"de":                           "de",
		"pt-BR,pt;q=0.9,en;q=0.8":      "pt",
		"ZH-Hant-TW":                   "zh",
		"nl, fr;q=0.5, en;q=0.4":       "fr",
		"en;q=0.2, ja ; q=0.7":         "ja",
		"es, ru":                       "es",
		"de;q=0, ko":                   "en",
		"de;q=x, fr;q=7, ru;q=0.001":   "ru",
		"de;q=NaN,,;, deu":             "en",
		strings.Repeat(",", 99) + "de": "en",
	} {
		if got := Negotiate(header).String(); got != want {
			t.Errorf("%q gives %s, want %s", header, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Negotiate("de-CH,de;q=0.9,en;q=0.8") }); n > 0 {
		t.Errorf("negotiating allocates %v times", n)
	}
}

func TestALanguageWithFullWeightWinsOverWhateverFollows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Language(rapid.IntRange(0, Count-1).Draw(t, "language"))
		header := want.String() + "," + rapid.StringMatching(`((de|ru|x|\*|-|;|q=|[0-9.]|Inf|,| ))*`).Draw(t, "rest")
		if got := Negotiate(header); got != want {
			t.Fatalf("%q gives %s", header, got)
		}
	})
}

func TestMessagesFollowTheirLanguagesPluralsAndNumbers(t *testing.T) {
	voters := func(n int) Message { return N(n, "%d voter", "%d voters") }
	for _, c := range []struct {
		code    string
		message Message
		want    string
	}{
		{"en", voters(1), "1 voter"},
		{"en", voters(0), "0 voters"},
		{"en", voters(1234), "1,234 voters"},
		{"de", voters(1234), "1.234 Personen"},
		{"es", voters(0), "0 votantes"},
		{"fr", voters(0), "0 votant"},
		{"fr", voters(2), "2 votants"},
		{"ru", voters(21), "21 участник"},
		{"ru", voters(22), "22 участника"},
		{"ru", voters(11), "11 участников"},
		{"de", voters(1_000_001), "1.000.001 Personen"},
		{"ja", voters(1), "1 人が投票"},
		{"ru", N(3, "vote", "votes"), "голоса"},
		{"en", M("Open##state"), "Open"},
		{"de", M("%s You chose %d.", N(3, "Choose %[2]d to %[1]d option.", "Choose %[2]d to %[1]d options.", 2), 4), "Wählen Sie 2 bis 3 Optionen. Sie haben 4 gewählt."},
		{"de", M("Move %s up", "100%d"), "100%d nach oben schieben"},
		{"de", M("Not translated: %d", 7), "Not translated: 7"},
		{"de", Message{}, ""},
	} {
		if got := c.message.In(Negotiate(c.code)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.code, got, c.want)
		}
	}
	if got := voters(1234).String(); got != "1234 voters" {
		t.Errorf("the API's wording is %q", got)
	}
}
