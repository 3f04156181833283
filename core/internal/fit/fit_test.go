package fit

import (
	"math/rand/v2"
	"testing"
)

func TestNearlyFillsTheRoomAndNeverPassesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		// The cost of a byte changes along the way, as between plain text and escapes, and the text may end.
		bend := random.IntN(Room)
		end := random.IntN(2 * Room)
		first := 1 + random.IntN(12)
		second := 1 + random.IntN(12)
		fixed := random.IntN(2000)
		size := func(n int) int { return fixed + first*min(n, bend, end) + second*max(min(n, end)-bend, 0) }
		got := Nearly(Room, Room, size)
		if size(got) > Room || got < Room && size(got) < Room-100 {
			t.Fatalf("%d takes %d (bend %d, end %d, costs %d and %d)", got, size(got), bend, end, first, second)
		}
	}
}
