package keyrow

import "waypost/shared/link"

// Span is the texts from From up to, but without, To.
type Span struct{ From, To string }

func below(text string) Span { return Span{text + "/", text + "0"} } // 0 is the byte after the slash

// Beneath returns where the rows beneath a name are, in any letter case: among the keys of its domain, and among all folds.
func Beneath(name link.Name) (keys [2]Span, folds Span) {
	return [...]Span{below(name.Key), below(name.Folded().Key)}, below(name.Folded().String())
}
