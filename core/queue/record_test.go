package queue

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/task"
)

// storeWithoutNATS answers every request with errDown.
func storeWithoutNATS() *Store {
	s := &Store{index: index{byID: map[string]*entry{}}}
	none := newSession()
	none.end(nil)
	s.link.session.Store(none)
	return s
}

func FuzzRecord(f *testing.F) {
	for _, fields := range []string{
		`"summary":{"status":"running","counters":{"events":2}},"replica":"r"`,
		`"summary":{"status":"queued"},"order":{"tool":"sh_run"},"arguments":{"size":2,"chunks":[1]}`,
		`"summary":{"status":"queued"},"order":{"tool":"sh_run"},"arguments":{"size":-1}`,
		`"summary":{"status":"error","exit_error":"lost"},"parts":{"size":6,"chunks":[1]},"lengths":[1,2,3]`,
		`"summary":{"status":"done"},"parts":{"size":6,"chunks":[1]},"lengths":[0,-300000,3]`,
		`"forgotten":true`, `"owner":7`,
	} {
		f.Add(fmt.Appendf(nil, `{"version":%d,"place":"1.a",%s}`, version, fields))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := storeWithoutNATS()
		r := decodeRecord("id", 1, data)
		s.learn(r)
		listed := s.index.after("", r.Owner, 2)
		if r.isKnown() != (len(listed) == 1) || r.isLive() != (len(s.index.liveRecords()) == 1) {
			t.Fatalf("the index disagrees with %+v", r)
		}
		if !r.isKnown() {
			return
		}
		if r.isWaiting() && (r.Arguments.Size < 0 || r.Arguments.Size > maxLength) {
			t.Errorf("a replica would make room for %d bytes of arguments", r.Arguments.Size)
		}
		for _, extra := range []task.Extra{task.WithEvents, task.WithResult} {
			found, err := s.fetchStored(r, extra)
			if err == nil && found.Summary().ID != "id" {
				t.Errorf("fetched another task: %+v", found.Summary())
			}
		}
		written, err := json.Marshal(r)
		if again := decodeRecord("id", 2, written); err == nil && (!again.isKnown() || again.isWaiting() != r.isWaiting()) {
			t.Errorf("it is not the same once written: %s", written)
		}
	})
}
