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
