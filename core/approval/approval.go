// Package approval signs the state that a client carries from a question to its answer.
package approval

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
)

const (
	// Lifetime is how long a question can be answered.
	Lifetime = 10 * time.Minute
	// maxSpent bounds the answers of one Lifetime.
	maxSpent = 100_000
)

// Notary issues states, and takes each back once. Its key is in this process alone. The zero Notary is ready.
type Notary struct {
	// Shared, if set, lets any replica take a state back. While it cannot be reached, states are this process's own.
	Shared Ledger

	mutex sync.Mutex
	key   []byte
	// spent holds the expiry of each state that was taken back, and swept is when those past it last went.
	spent map[[16]byte]int64
	swept time.Time
}

// claim is what a state says.
type claim struct {
	Nonce   [16]byte
	Expires int64
	Digest  [sha256.Size]byte
}

var encoding = base64.RawURLEncoding.Strict()

// Issue returns the state for a question.
func (n *Notary) Issue(question call.Question) string {
	if state := n.issueShared(question); state != "" {
		return state
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	c := claim{Expires: time.Now().Add(Lifetime).Unix(), Digest: question.Digest}
	rand.Read(c.Nonce[:])
	signed, _ := binary.Append(nil, binary.BigEndian, c) // its size is fixed
	return encoding.EncodeToString(append(signed, n.sign(signed)...))
}

func (n *Notary) sign(data []byte) []byte {
	if n.key == nil {
		n.key = []byte(rand.Text())
		n.spent = map[[16]byte]int64{}
	}
	mac := hmac.New(sha256.New, n.key)
	mac.Write(data)
	return mac.Sum(nil)
}

// Redeem spends a state, whatever the client's verdict. The Answer has that verdict only if the state is good.
func (n *Notary) Redeem(state string, verdict call.Verdict) call.Answer {
	if n.Shared != nil && strings.HasPrefix(state, sharedPrefix) {
		return n.redeemShared(state, verdict)
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var c claim
	data, _ := encoding.DecodeString(state) // what is not base64 fails the signature
	size, err := binary.Decode(data, binary.BigEndian, &c)
	if err != nil || encoding.EncodeToString(data) != state || !hmac.Equal(data[size:], n.sign(data[:size])) {
		return call.Answer{Verdict: call.Altered}
	}
	n.sweep()
	switch {
	case n.spent[c.Nonce] != 0:
		verdict = call.Replayed
	case time.Now().Unix() >= c.Expires || len(n.spent) >= maxSpent:
		verdict = call.Expired
	default:
		n.spent[c.Nonce] = c.Expires
	}
	return call.Answer{Verdict: verdict, Digest: c.Digest}
}

func (n *Notary) sweep() {
	now := time.Now()
	if now.Sub(n.swept) < time.Minute {
		return
	}
	n.swept = now
	maps.DeleteFunc(n.spent, func(_ [16]byte, expires int64) bool { return expires < now.Unix() })
}
