package approval

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
)

// sharedPrefix starts a state that any replica can take back. Such a state is random, and the Ledger has only
// its hash, so no key is stored and a reader of the Ledger can approve nothing.
const sharedPrefix = "shared."

// Ledger keeps the open questions of all replicas.
type Ledger interface {
	Enter(name string, entry Entry) error
	// Spend marks an entry, and returns it as it was. Only one caller ever gets it unspent.
	Spend(name string) (Entry, error)
}

// ErrUnknown is for a name that a Ledger does not have.
var ErrUnknown = errors.New("no such question")

// Entry is one question in a Ledger.
type Entry struct {
	Digest  [sha256.Size]byte `json:"digest"`
	Expires time.Time         `json:"expires"`
	Spent   bool              `json:"spent,omitempty"`
}

func nameOf(state string) string {
	hash := sha256.Sum256([]byte(state))
	return hex.EncodeToString(hash[:])
}

// issueShared returns "" if there is no Ledger, or it cannot be reached.
func (n *Notary) issueShared(question call.Question) string {
	if n.Shared == nil {
		return ""
	}
	state := sharedPrefix + rand.Text()
	entry := Entry{Digest: question.Digest, Expires: time.Now().Add(Lifetime)}
	if err := n.Shared.Enter(nameOf(state), entry); err != nil {
		return ""
	}
	return state
}

func (n *Notary) redeemShared(state string, verdict call.Verdict) call.Answer {
	entry, err := n.Shared.Spend(nameOf(state))
	switch {
	case errors.Is(err, ErrUnknown):
		verdict = call.Altered
	case err != nil:
		verdict = call.Unverified
	case entry.Spent:
		verdict = call.Replayed
	case time.Now().After(entry.Expires):
		verdict = call.Expired
	}
	return call.Answer{Verdict: verdict, Digest: entry.Digest}
}
