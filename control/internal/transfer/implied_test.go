package transfer_test

import (
	"strings"
	"testing"

	"waypost/control/internal/app/apptest"
	"waypost/control/internal/transfer"
)

// A plain file stands for what an earlier release made of the other one.
func TestAFileFromBeforeItsLinksForwardedIsUnchanged(t *testing.T) {
	s := apptest.New(t)
	for file, asImportedThen := range map[string]string{
		"Long URL,Short code\nexample.com/s,\nexample.com/s,s\n":                                    "url,key\nexample.com/s,\nexample.com/s,s\n",
		"Short link,Destination URL,Max visits\n,example.com/d,\nshort.example/d,example.com/d,5\n": "url,key,max_visits\nexample.com/d,,\nexample.com/d,d,5\n",
		`{"Short": "", "Long": "example.com/g"} {"Short": "g", "Long": "example.com/g"}`:            "url,key,forward_query\nexample.com/g,,true\nexample.com/g,g,true\n",
	} {
		user := s.User()
		s.Must(apptest.Err(s.Transfer.Import(t.Context(), user, strings.NewReader(asImportedThen), transfer.ImportOptions{})))
		report, err := s.Transfer.Import(t.Context(), user, strings.NewReader(file), transfer.ImportOptions{})
		if err != nil || report.Unchanged != 2 || report.NoteCount > 0 {
			t.Errorf("%s gives %+v: %v", file, report, err)
		}
	}
}
