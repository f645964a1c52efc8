package storetest_test

import (
	"testing"

	"waypost/shared/store/storetest"
)

func TestBothSetupsKeepTheContract(t *testing.T) { storetest.BothSetups(t, storetest.Run) }
