package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const (
	// maxPayload is the most that one event keeps of a tool's input or output.
	maxPayload = 128 << 10
	maxDenials = 100
	maxNesting = 32
)

// maxLine is the largest stream line that is read; a larger one is passed over.
var maxLine = textfile.Size{Bytes: 24 << 20, Objects: 100_000, Values: 200_000}

// line is what is read of one line of `claude -p --output-format stream-json`.
type line struct {
	Type      string
	Subtype   string
	SessionID string `json:"session_id"`
	Cwd       string
	Model     string
	Message   struct{ Content []block }
	Tasks     []backgroundTask

	IsError bool `json:"is_error"`
	Result  string
	Errors  []string
	spending
	PermissionDenials []json.RawMessage `json:"permission_denials"`
}

type backgroundTask struct {
	Type string `json:"task_type"`
	// Ambient marks Claude's own housekeeping.
	Ambient bool
}

// isAwaited reports whether Claude takes another turn when the task ends. It does not wait for a
// shell command, such as a dev server.
func (t backgroundTask) isAwaited() bool { return !t.Ambient && t.Type != "local_bash" }

type block struct {
	Type, Text, Thinking, ID, Name string
	Input, Content                 json.RawMessage
	ToolUseID                      string `json:"tool_use_id"`
	IsError                        bool   `json:"is_error"`
}

// The events, besides task.Delta.
type (
	started struct {
		Type      string `json:"type"`
		SessionID string `json:"sessionId,omitempty"`
		Cwd       string `json:"cwd,omitempty"`
		Model     string `json:"model,omitempty"`
	}
	toolUse struct {
		Type  string          `json:"type"`
		ID    string          `json:"id"`
		Name  string          `json:"name"`
		Input json.RawMessage `json:"input"`
	}
	toolResult struct {
		Type    string `json:"type"`
		ID      string `json:"id"`
		Output  string `json:"output"`
		IsError bool   `json:"isError"`
	}
	usage struct {
		Type   string  `json:"type"`
		Input  int64   `json:"inputTokens"`
		Output int64   `json:"outputTokens"`
		Cost   float64 `json:"costUsd"`
	}
)

// sink is the part of a task that the decoder feeds.
type sink interface {
	Emit(event any, size int, update func(*task.Snapshot))
	EmitText(data []byte)
	Update(update func(*task.Snapshot))
}

// decoder turns the stream into events. Lines of other kinds, and what is not JSON, are passed over.
type decoder struct {
	sink
	// settled is called with true at a result line that leaves no work, and with false if work goes on.
	settled func(bool)
	// failure is what the last result line said went wrong.
	failure string
	// awaiting is set while subagents work in the background.
	awaiting bool
	spent    tokens

	partial  []byte
	skipping bool
}

func (d *decoder) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		d.skipping = d.skipping || len(d.partial)+len(piece) > maxLine.Bytes
		if d.skipping {
			d.partial = nil
		} else {
			d.partial = append(d.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			d.flush()
		}
	}
	return len(data), nil
}

func (d *decoder) flush() {
	var l line
	if textfile.MeasureJSON(d.partial).Within(maxLine) == nil {
		_ = json.Unmarshal(d.partial, &l) // a field of another type costs only that field
	}
	d.partial = nil
	d.skipping = false
	l.SessionID = cut(l.SessionID, 4096)
	l.Cwd = cut(l.Cwd, 4096)
	l.Model = cut(l.Model, 4096)
	switch l.Type {
	case "system":
		if l.Subtype == "background_tasks_changed" {
			d.awaiting = slices.ContainsFunc(l.Tasks, backgroundTask.isAwaited)
			if d.awaiting {
				d.settled(false)
			}
		}
		if l.Subtype == "init" {
			d.settled(false)
			rename := withDetails(func(s *details) {
				s.SessionID = cmp.Or(l.SessionID, s.SessionID)
				s.Model = cmp.Or(l.Model, s.Model)
			})
			d.Emit(started{"system", l.SessionID, l.Cwd, l.Model}, len(l.Cwd), func(s *task.Snapshot) {
				s.Cwd = cmp.Or(l.Cwd, s.Cwd)
				rename(s)
			})
		}
	case "assistant", "user":
		d.settled(false)
		for _, b := range l.Message.Content {
			d.block(l.Type+" "+b.Type, b)
		}
	case "result":
		d.result(l)
	}
}

func (d *decoder) block(kind string, b block) {
	b.ID = cut(b.ID, 256)
	b.Name = cut(b.Name, 256)
	b.ToolUseID = cut(b.ToolUseID, 256)
	switch kind {
	case "assistant text":
		for text := []byte(b.Text); len(text) > 0; {
			piece := proc.WholeCharacters(text[:min(len(text), maxPayload)])
			d.EmitText(piece)
			text = text[len(piece):]
		}
	case "assistant thinking":
		thinking := cut(b.Thinking, maxPayload)
		d.Emit(task.Delta{Type: "thinking", Delta: thinking}, len(thinking), nil)
	case "assistant tool_use":
		input := bounded(b.Input, maxPayload)
		d.Emit(toolUse{"tool_use", b.ID, b.Name, input}, len(input), withDetails(func(s *details) {
			s.CurrentTool = b.Name
			s.Counters.ToolUses++
		}))
	case "user tool_result":
		var output string
		if err := json.Unmarshal(b.Content, &output); err != nil {
			output = string(b.Content)
		}
		output = cut(output, maxPayload)
		d.Emit(toolResult{"tool_result", b.ToolUseID, output, b.IsError}, len(output), withDetails(func(s *details) {
			s.CurrentTool = ""
			s.Counters.ToolResults++
		}))
	}
}

func (d *decoder) result(l line) {
	if l.Usage != nil || len(l.ModelUsage) > 0 {
		total := l.total(d.spent)
		event := usage{"usage", total.input - d.spent.input, total.output - d.spent.output, l.Cost}
		d.spent = total
		d.Emit(event, 0, withDetails(func(s *details) {
			s.Counters.InputTokens = total.input
			s.Counters.OutputTokens = total.output
			s.Counters.CostUSD = max(s.Counters.CostUSD, l.Cost)
		}))
	}
	d.Update(withDetails(func(s *details) {
		s.SessionID = cmp.Or(l.SessionID, s.SessionID)
		s.PermissionDenials = slices.Clip(s.PermissionDenials) // earlier snapshots share it
		room := maxDenials - len(s.PermissionDenials)
		for _, denial := range l.PermissionDenials[:min(len(l.PermissionDenials), room)] {
			s.PermissionDenials = append(s.PermissionDenials, bounded(denial, 2<<10))
		}
	}))
	// The subtype can say success while is_error says otherwise.
	d.failure = ""
	if l.IsError || strings.HasPrefix(l.Subtype, "error") {
		d.failure = cut(cmp.Or(l.Result, strings.Join(l.Errors, "; "), l.Subtype, "an error"), 500)
	} else {
		d.Emit(started{Type: "done", SessionID: l.SessionID}, 0, nil)
	}
	d.settled(!d.awaiting)
}

// cut keeps the head and the tail of text, and says how much is missing.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := proc.NewCapture(limit)
	_, _ = kept.Write([]byte(text))
	return kept.Output().Text
}

// bounded returns JSON as it is, or as a string where it is too long, or too deep to indent.
func bounded(value json.RawMessage, limit int) json.RawMessage {
	var depth, deepest int
	for tokens := json.NewDecoder(bytes.NewReader(value)); len(value) <= limit; deepest = max(deepest, depth) {
		token, err := tokens.Token()
		if err != nil {
			break
		}
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
	}
	if len(value) > limit || deepest > maxNesting {
		value, _ = json.Marshal(cut(string(value), limit))
	}
	return value
}
