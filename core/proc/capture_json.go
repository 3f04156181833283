package proc

import (
	"encoding/json"
	"errors"
)

type storedCapture struct {
	Limit int    `json:"limit"`
	Head  []byte `json:"head,omitempty"`
	Tail  []byte `json:"tail,omitempty"`
	Total int64  `json:"total"`
}

// MarshalJSON writes what was kept, byte for byte.
func (c *Capture) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedCapture{c.limit, c.head, c.tail, c.total})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Capture) UnmarshalJSON(data []byte) error {
	var stored storedCapture
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Limit < 0 || int64(len(stored.Head)+len(stored.Tail)) < min(stored.Total, int64(stored.Limit)) {
		return errors.New("a kept stream is shorter than it says")
	}
	*c = Capture{limit: stored.Limit, head: stored.Head, tail: stored.Tail, total: stored.Total}
	return nil
}
