package pseudonym

import (
	"testing"

	"sqltoai/engine/config"
)

func TestACachedPseudonymIsRecordedByEachResult(t *testing.T) {
	m := start(t, home(t), config.Hash)
	for range 10 {
		m.vault = vault{}
		wantValue(t, m, show(t, m, "Anna Schmidt"), "Anna Schmidt")
	}
}
