package call

import (
	"encoding/base64"
	"fmt"
	"io"

	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// maxBeside is the most text that leaves room for an attachment in a reply.
const maxBeside = 200_000

// asideRoom is what the streams leave of a result's room for its other fields.
const asideRoom = 6000

// keeper is where one run's output goes.
type keeper struct {
	stdout, stderr *proc.Capture
	whole          *spool.Output
	// fitted is set where the streams share the room of one result, and have no limits of their own.
	fitted      bool
	dropsStderr bool
	// reshaped is set where a result's text may itself be JSON.
	reshaped bool
	textOnly bool
}

func newKeeper(entry *Entry) keeper {
	k := keeper{stdout: proc.NewCapture(entry.MaxStdout), stderr: proc.NewCapture(entry.MaxStderr)}
	isDefault := entry.MaxStdout == fit.Shared
	if isDefault {
		k.stdout = proc.NewCapture(fit.Room)
		k.stderr = proc.NewCapture(fit.Room)
	}
	if entry.Spool == nil {
		return k
	}
	k.fitted = isDefault
	k.reshaped = entry.Shape != nil
	k.textOnly = entry.TextOnly
	k.dropsStderr = entry.Stderr == DropStderr
	k.whole = entry.Spool.NewOutput()
	k.stdout.Overflow = &k.whole.Stdout
	k.stderr.Overflow = &k.whole.Stderr
	if k.dropsStderr {
		k.stderr.Overflow = io.Discard
	}
	return k
}

// shown returns what a result holds of each stream.
func (k keeper) shown() (stdout, stderr proc.Output) {
	if !k.fitted {
		return k.stdout.Output(), k.stderr.Output()
	}
	limit := fit.Largest(fit.Room, func(limit int) bool { return k.sizeWithin(limit) <= fit.Room-asideRoom })
	if k.dropsStderr {
		return k.stdout.Within(limit), k.stderr.Output() // it is still read for denials
	}
	return k.stdout.Within(limit), k.stderr.Within(limit)
}

// sizeWithin is what up to limit bytes of each stream take in a result's two forms.
func (k keeper) sizeWithin(limit int) int {
	stdout := k.stdout.Within(limit)
	size := k.inBothForms(stdout.Text)
	if stdout.Escaped && stdout.Missing == 0 { // then it is attached as well
		size += base64.StdEncoding.EncodedLen(int(k.stdout.Total()))
	}
	if !k.dropsStderr {
		size += k.inBothForms(k.stderr.Within(limit).Text)
	}
	return size
}

func (k keeper) inBothForms(text string) int {
	if k.textOnly {
		return fit.Size(text)
	}
	if k.reshaped {
		nested, _ := plainjson.Text(text, "")
		return fit.Size(text, nested)
	}
	return 2 * fit.Size(text)
}

// finish keeps the whole output if the result does not show it exactly, and attaches stdout if
// that is an image, or is short and not text.
func (k keeper) finish(stdout, stderr proc.Output) (id string, attachment *Attachment, err error) {
	if k.whole == nil || stdout.Missing+stderr.Missing == 0 && !stdout.Escaped && !stderr.Escaped {
		return "", nil, nil
	}
	k.stdout.Spill()
	k.stderr.Spill()
	id, err = k.whole.Keep()
	if err != nil {
		return "", nil, err
	}
	data := k.whole.Stdout.Reader()
	if stdout.Escaped && len(stderr.Text) < maxBeside && data.Size() == k.stdout.Total() {
		attachment = ImageIn(data)
		if attachment == nil && stdout.Missing == 0 && len(stdout.Text) < maxBeside {
			blob, _ := io.ReadAll(data)
			attachment = &Attachment{MIMEType: "application/octet-stream", URI: "output://stdout", Data: blob}
		}
	}
	return id, attachment, nil
}

// hint says how to read what a result leaves out, and how much of that there is.
func (k keeper) hint(outputTool, id string) string {
	hint := fmt.Sprintf(`To read or search what was cut, call %s with id "%s".`, outputTool, id)
	if kept, written := k.whole.Sizes(); kept < written {
		hint += fmt.Sprintf(" There was room for only the first %d of its %d bytes.", kept, written)
	}
	return hint
}
