package bridge

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/task"
)

type recording struct {
	events   []any
	snapshot task.Snapshot
}

func (r *recording) Emit(event any, _ int, update func(*task.Snapshot)) {
	r.events = append(r.events, event)
	if update != nil {
		r.Update(update)
	}
}

func (r *recording) EmitText(data []byte)               { r.events = append(r.events, string(data)) }
func (r *recording) Update(update func(*task.Snapshot)) { update(&r.snapshot) }

func decode(t *testing.T, stream []byte, chunk int) []byte {
	var r recording
	d := &decoder{sink: &r, settled: func(bool) {}}
	for piece := range slices.Chunk(stream, chunk) {
		_, _ = d.Write(piece)
	}
	d.flush()
	encoded, err := json.MarshalIndent([]any{r.events, r.snapshot.View(), d.failure}, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// However the stream is cut up, the events are the same, and can be sent.
func FuzzStream(f *testing.F) {
	f.Add([]byte(`{"type":"assistant","message":{"content":[{"type":"text","text":"é"},`+
		`{"type":"tool_use","input":{"a":[1]}}]}}`+"\r\n"+
		`{"type":"user","message":{"content":[{"type":"tool_result","content":null}]}}`+"\n"+
		`{"type":"result","subtype":"error_max_turns","errors":["a"],"usage":{},`+
		`"total_cost_usd":1,"permission_denials":[{}]}`), uint8(3))
	f.Fuzz(func(t *testing.T, stream []byte, chunk uint8) {
		whole := decode(t, stream, 1<<20)
		pieces := decode(t, stream, int(chunk)+1)
		if !bytes.Equal(whole, pieces) {
			t.Errorf("%s\n%s", whole, pieces)
		}
	})
}

func TestDeepInputDoesNotGrowWhenIndented(t *testing.T) {
	input := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	stream := `{"type":"assistant","message":{"content":[{"type":"tool_use","input":` + input + `}]}}`
	encoded := decode(t, []byte(stream), 4096)
	if len(encoded) > 2*len(input) || !bytes.Contains(encoded, []byte(input)) {
		t.Errorf("%d bytes", len(encoded))
	}
}
