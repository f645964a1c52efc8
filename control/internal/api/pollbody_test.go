package api

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"waypost/shared/poll"
)

func TestTheDocumentListsEveryKindOfPoll(t *testing.T) {
	field, _ := reflect.TypeFor[pollBody]().FieldByName("Kind")
	if got, want := fmt.Sprint(strings.Split(field.Tag.Get("enum"), ",")), fmt.Sprint(poll.Kinds()); got != want {
		t.Errorf("the enum of kind is %s, want %s", got, want)
	}
}
