package queue

import (
	"encoding/json"
	"errors"

	"github.com/cli2mcp/cli2mcp/core/approval"
)

type approvalRecord struct {
	Version int `json:"version"`
	approval.Entry
}

// Enter implements approval.Ledger.
func (s *Store) Enter(name string, entry approval.Entry) error {
	encoded, _ := json.Marshal(approvalRecord{version, entry})
	_, err := s.link.replace(approvals, name, 0, encoded)
	return err
}

// Spend implements approval.Ledger.
func (s *Store) Spend(name string) (approval.Entry, error) {
	var r approvalRecord
	message, err := s.link.last(approvals, name)
	if errors.Is(err, errMissing) || err == nil && (json.Unmarshal(message.Data, &r) != nil || r.Version != version) {
		return r.Entry, approval.ErrUnknown
	}
	if err != nil || r.Spent {
		return r.Entry, err
	}
	spent := r
	spent.Spent = true
	encoded, _ := json.Marshal(spent)
	_, err = s.link.replace(approvals, name, message.Sequence, encoded)
	if errors.Is(err, errConflict) {
		return spent.Entry, nil
	}
	return r.Entry, err
}
