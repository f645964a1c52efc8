package lookup

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"waypost/shared/link"
	"waypost/shared/link/linktest"
	"waypost/shared/store"
)

func TestNoOptionIsCompiledToAPlainLink(t *testing.T) {
	for name, options := range linktest.EachOption() {
		l := link.Link{ID: "id", Name: link.Name{Key: "k"}, URL: "https://example.com/", Options: options}
		value, err := encode(store.Holder{Link: &l})
		must(t, err)
		if diff := cmp.Diff(&options, compile(l.String(), value).Options); diff != "" {
			t.Errorf("a link with only %s (-want +got):\n%s", name, diff)
		}
	}
}
