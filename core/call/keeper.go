package call

import (
	"fmt"
	"io"

	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// maxBeside is the most text that leaves room for an attachment in a reply.
const maxBeside = 200_000

// keeper is where one run's output goes.
type keeper struct {
	stdout, stderr *proc.Capture
	whole          *spool.Output
}

func newKeeper(plan Plan) keeper {
	entry := plan.Entry
	k := keeper{stdout: proc.NewCapture(entry.MaxStdout), stderr: proc.NewCapture(entry.MaxStderr)}
	if entry.MaxStdout == fit.Shared {
		k.stdout = proc.NewCapture(fit.Room)
		k.stderr = proc.NewCapture(fit.Room)
	}
	if entry.Spool == nil {
		return k
	}
	k.whole = entry.Spool.NewOutput(plan.Caller.User)
	k.stdout.Overflow = &k.whole.Stdout
	k.stderr.Overflow = &k.whole.Stderr
	if entry.Stderr == DropStderr {
		k.stderr.Overflow = io.Discard
	}
	return k
}

// said returns enough of each stream to find a program's complaints in.
func (k keeper) said() (stdout, stderr proc.Output) {
	return k.stdout.Within(fit.Room), k.stderr.Within(fit.Room)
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
