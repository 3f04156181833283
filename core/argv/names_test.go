package argv

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestUniqueNumbersRepeatsInOrderWithoutTryingEach(t *testing.T) {
	const repeats = 10_000
	used := map[string]bool{"run": true}
	for n := 2; n <= repeats; n++ {
		tried := 0
		got := Unique("run", func(name string) bool {
			tried++
			return used[name]
		})
		if got != "run-"+strconv.Itoa(n) || tried > 100 {
			t.Fatalf("repeat %d is %s, after %d tries", n, got, tried)
		}
		used[got] = true
	}
}

func TestUniqueIsFreeWhicheverNumbersAreTaken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Repeat("a", rapid.IntRange(1, maxName).Draw(t, "length"))
		used := map[string]bool{}
		for _, n := range rapid.SliceOf(rapid.IntRange(2, 100)).Draw(t, "taken") {
			used[NameWithSuffix(name, "-"+strconv.Itoa(n))] = true
		}
		for range 100 {
			got := Unique(name, func(name string) bool { return used[name] })
			if used[got] || len(got) > maxName {
				t.Fatalf("%s is taken or too long", got)
			}
			used[got] = true
		}
	})
}
