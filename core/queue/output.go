package queue

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/cli2mcp/cli2mcp/core/internal/spool"
)

// outputRecord is written after the data that it names.
type outputRecord struct {
	Version int         `json:"version"`
	User    string      `json:"user,omitempty"`
	Sizes   spool.Sizes `json:"sizes"`
	Data    *blob       `json:"data"`
}

// SaveOutput implements spool.Shared.
func (s *Store) SaveOutput(user, id string, sizes spool.Sizes, data io.Reader) {
	stored, err := s.link.putBlob(outputs, "data."+id, data, sizes[0].Kept+sizes[1].Kept)
	if err == nil {
		encoded, _ := json.Marshal(outputRecord{version, user, sizes, stored})
		_, err = s.link.put(outputs, "record."+id, encoded)
	}
	if err != nil {
		s.config.Log.Warn("an output is kept only on this replica", "cause", err)
	}
}

// OpenOutput implements spool.Shared.
func (s *Store) OpenOutput(user, id string) (spool.Sizes, io.Reader, error) {
	var r outputRecord
	message, err := s.link.last(outputs, "record."+id)
	if err == nil {
		err = json.Unmarshal(message.Data, &r)
	}
	switch {
	case errors.Is(err, errMissing) || err == nil && r.User != user:
		return r.Sizes, nil, spool.ErrUnknown
	case err != nil:
		return r.Sizes, nil, err
	case r.Version != version || r.Data == nil:
		return r.Sizes, nil, otherVersion(r.Version)
	}
	data := s.link.openBlob(outputs, "data."+id, r.Data)
	if _, err := data.ReadAt(make([]byte, 1), 0); errors.Is(err, errMissing) { // the start is the first to be dropped
		return r.Sizes, nil, spool.ErrUnknown
	}
	return r.Sizes, data, nil
}
