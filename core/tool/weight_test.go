package tool

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

func TestWeightCountsItemsWhateverTheyHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.StringOf(rapid.SampledFrom([]rune(`a,"\`)))
		items := rapid.SliceOfN(item, 1, 20).Draw(t, "items")
		text, err := json.Marshal(items)
		if got := Weight(text); err != nil || got != len(text)+(len(items)-1)*valueWeight {
			t.Fatalf("%s weighs %d: %v", text, got, err)
		}
	})
}
