package poll

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// Limits of a word cloud.
const (
	DefaultMaxWords = 3
	MostWords       = 10
	// TopWords is how many words the results list.
	TopWords = 100
	// maxWordBytes bounds all the words of one ballot, which the stores keep for each voter.
	maxWordBytes = 4000
)

// Word is one word of a cloud in its commonest spelling, and the number of ballots that have it in any.
type Word struct {
	Text  string `json:"text"`
	Count int64  `json:"count"`
}

// words is the kind whose ballot is a few short texts. Each spelling has a counter, and counting joins them.
type words struct{ withoutOptions }

func (words) info() KindInfo { return KindInfo{Name: Words, Label: "Word cloud", Badge: "Word cloud"} }

func (words) cleanSettings(p *Poll) error {
	if p.MaxWords = cmp.Or(p.MaxWords, DefaultMaxWords); p.MaxWords < 1 || p.MaxWords > MostWords {
		return fault.Invalid("max_words", "A voter may send 1 to %d words.", MostWords)
	}
	return nil
}

func (words) instruction(p *Poll) i18n.Message {
	if p.MaxWords == 1 {
		return i18n.M("Answer with a word or a short phrase.")
	}
	return i18n.N(p.MaxWords, "Answer with up to %d word.", "Answer with up to %d words.")
}

func (words) readForm(_ *Poll, form url.Values) (a Answer, _ Places, _ error) {
	for _, word := range form["word"] {
		if strings.TrimSpace(word) != "" {
			a.Words = append(a.Words, word)
		}
	}
	return a, nil, nil
}

// encode counts a word once, however often a ballot spells it.
func (words) encode(p *Poll, a Answer) (Marks, error) {
	if len(a.Words) == 0 || len(a.Words) > p.MaxWords {
		return "", fault.Invalid("words", `Send 1 to %d words, such as {"words": ["fast"]}.`, p.MaxWords).WithText(p.InstructionText())
	}
	var marks, seen []string
	size := 0
	for _, typed := range a.Words {
		word, err := cleanTyped("words", "A word", typed, MaxWord)
		if err != nil {
			return "", err
		}
		if size += len(word); size > maxWordBytes {
			return "", errTooManyBytes.On("words")
		}
		if folded := Fold(word); !slices.Contains(seen, folded) {
			marks, seen = append(marks, textPrefix+packText(word)), append(seen, folded)
		}
	}
	return Marks(strings.Join(marks, " ")), nil
}

func (words) count(_ *Poll, t Tally, r *Results) {
	r.AllWords = []Word{}
	for folded, spellings := range spellingsOf(t) {
		if t.Counts[removalMark(folded)] != 0 {
			continue
		}
		word := Word{Text: slices.MinFunc(spellings, commonestFirst).Text}
		for _, spelling := range spellings {
			word.Count += spelling.Count
		}
		r.AllWords, r.Total = append(r.AllWords, word), r.Total+word.Count
	}
	slices.SortFunc(r.AllWords, commonestFirst)
	r.Words = r.AllWords[:min(len(r.AllWords), TopWords)]
}

func commonestFirst(a, b Word) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Text, b.Text))
}

// spellingsOf groups a tally's spellings by their folded text.
func spellingsOf(t Tally) map[string][]Word {
	spellings := make(map[string][]Word, len(t.Counts))
	for mark, count := range t.Counts {
		if packed, isText := strings.CutPrefix(string(mark), textPrefix); isText {
			text := unpackText(packed)
			folded := Fold(text)
			spellings[folded] = append(spellings[folded], Word{text, count})
		}
	}
	return spellings
}

// withoutOptions is the part of the rules that the kinds share whose voters type.
type withoutOptions struct{}

func (withoutOptions) cleanOptions(p *Poll, _ int) error {
	p.Options, p.MinChoices, p.MaxChoices = []string{}, 0, 0
	return nil
}

func (withoutOptions) check(*Poll, Ballot) error {
	return fault.Invalid(BallotField, "This poll has no options.")
}

func (withoutOptions) marks(Ballot) Marks { return "" }
