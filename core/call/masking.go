package call

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// A secret can enter a call's report by its streams, by the names that it touches, and by its request.
// Each is masked here as it comes in, before anything is cut short.

// maskStreams covers all who read a job's output. A pipe to the next stage does not pass here.
func (r Recorder) maskStreams(job *proc.Job) (flush func()) {
	stdout, flushStdout := r.Mask.Stream(job.Stdout)
	stderr, flushStderr := r.Mask.Stream(job.Stderr)
	job.Stdout = stdout
	job.Stderr = stderr
	return func() {
		flushStdout()
		flushStderr()
	}
}

func maskDenials(secrets *mask.Set, denials []sandbox.Denial) []sandbox.Denial {
	masked := slices.Clone(denials)
	for i, denial := range denials {
		masked[i].Target = secrets.String(denial.Target)
		masked[i].Rule.Path = secrets.String(denial.Rule.Path)
		masked[i].Rule.Host = secrets.String(denial.Rule.Host)
	}
	return masked
}

func maskChanges(secrets *mask.Set, changed changes.List) changes.List {
	masked := slices.Clone(changed)
	for i, line := range changed {
		masked[i].Path = secrets.String(line.Path)
	}
	return masked
}

// masked covers what a line of the audit log says of the request.
func (r Recorder) masked(line audit.Entry) audit.Entry {
	line.Argv = r.Mask.Strings(line.Argv)
	line.Redirections = r.Mask.Strings(line.Redirections)
	line.Dir = r.Mask.String(line.Dir)
	line.Policy = r.Mask.String(line.Policy)
	line.Reason = r.Mask.String(line.Reason)
	return line
}

func (r Recorder) refusal(cause error) Result {
	result := Refusal(cause)
	result.Text = r.Mask.String(result.Text)
	return result
}
