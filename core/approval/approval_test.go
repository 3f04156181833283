package approval

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
)

var question = call.Question{Digest: [32]byte{1, 2, 3}}

func TestAStateServesOnceAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var notary Notary
		expect := func(state string, want call.Verdict) {
			t.Helper()
			if got := notary.Redeem(state, call.Accepted); got != (call.Answer{Verdict: want, Digest: question.Digest}) {
				t.Errorf("got %v, want %s", got, want)
			}
		}
		prompt := notary.Issue(question)
		late := notary.Issue(question)
		time.Sleep(Lifetime - time.Second)
		expect(prompt, call.Accepted)
		expect(prompt, call.Replayed)
		time.Sleep(2 * time.Minute)
		expect(late, call.Expired)
		expect(prompt, call.Expired)
		if len(notary.spent) != 0 {
			t.Error("expired states are still held")
		}
	})
}

func TestOnlyTheVeryStateCounts(t *testing.T) {
	var notary, other Notary
	state := notary.Issue(question)
	altered := []string{"", state[1:], state[:len(state)-1], state + "A", state + "!", state + "\n", other.Issue(question)}
	for i := range len(state) {
		altered = append(altered, state[:i]+string(state[i]^1)+state[i+1:])
	}
	for _, wrong := range altered {
		if got := notary.Redeem(wrong, call.Accepted); got.Verdict != call.Altered {
			t.Errorf("%q gave %s", wrong, got.Verdict)
		}
	}
	if got := notary.Redeem(state, call.Accepted); got.Verdict != call.Accepted {
		t.Error(got.Verdict)
	}
}

// ledger is a Ledger in memory.
type ledger map[string]Entry

func (l ledger) Enter(name string, entry Entry) error {
	l[name] = entry
	return nil
}

func (l ledger) Spend(name string) (Entry, error) {
	entry, isKnown := l[name]
	if !isKnown {
		return entry, ErrUnknown
	}
	l[name] = Entry{Digest: entry.Digest, Expires: entry.Expires, Spent: true}
	return entry, nil
}

// The fuzzer cannot know a state, so it gives an edit: bits to flip at a place, and a text for the bytes after it.
func FuzzNoAlteredStateVerifies(f *testing.F) {
	f.Add(false, uint8(0), byte(1), uint8(0), "")
	f.Add(false, uint8(30), byte(0), uint8(0), "\r\n")
	f.Add(false, uint8(117), byte(0), uint8(0), "==")
	f.Add(false, uint8(74), byte(0), uint8(255), "")
	f.Add(true, uint8(9), byte(32), uint8(0), "")
	f.Add(true, uint8(6), byte(0), uint8(255), "*")
	f.Fuzz(func(t *testing.T, isShared bool, place uint8, flipped byte, removed uint8, inserted string) {
		var notary Notary
		if isShared {
			notary.Shared = ledger{}
		}
		state := notary.Issue(question)
		at := int(place) % len(state)
		rest := state[min(at+1+int(removed), len(state)):]
		altered := state[:at] + string([]byte{state[at] ^ flipped}) + inserted + rest
		if altered == state {
			t.Skip()
		}
		if got := notary.Redeem(altered, call.Accepted); got != (call.Answer{Verdict: call.Altered}) {
			t.Errorf("%q for %q gave %v", altered, state, got)
		}
		if got := notary.Redeem(state, call.Accepted); got.Verdict != call.Accepted {
			t.Errorf("after %q, the true state is %s", altered, got.Verdict)
		}
	})
}
