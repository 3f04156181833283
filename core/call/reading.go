package call

import (
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/denial"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// sandboxOf returns the entry's sandbox, or for a read-only subcommand the one without writable grants.
func sandboxOf(plan Plan, reading callpolicy.Reading) (*box.Box, error) {
	entry := plan.Entry
	if entry.Reading == nil || plan.Probe != nil || plan.Stage.writes() {
		return entry.Box, nil
	}
	if plan.ReadOnly || reading != callpolicy.MayWrite {
		return entry.Reading()
	}
	return entry.Box, nil
}

// reading is asked once for a call: help may be read meanwhile, and its sandbox and its question must agree.
func (p Plan) reading() callpolicy.Reading {
	if p.Entry.CallPolicy == nil || p.Probe != nil {
		return callpolicy.MayWrite
	}
	return p.Entry.CallPolicy.ReadingOf(p.Args)
}

// writes reports whether a stage sends output to a file, and so is no read whatever its subcommand.
func (s Stage) writes() bool {
	return slices.ContainsFunc(s.Redirections, func(r inside.Redirection) bool {
		return (r.How == inside.Write || r.How == inside.Append) && r.Target != os.DevNull
	})
}

// explainReading takes from the findings the writes that were refused only because the subcommand is
// read-only, since no rule would allow them, and says so if they mattered.
func (c Checked) explainReading(findings *denial.Findings) (refused []sandbox.Denial, hint string) {
	if c.box == c.plan.Entry.Box {
		return nil, ""
	}
	mattered := findings.Denied()
	var names []string
	findings.Denials = slices.DeleteFunc(findings.Denials, func(d sandbox.Denial) bool {
		isGranted := d.Access == sandbox.Write && c.plan.Entry.Box.Policy.Writes(d.Target)
		if isGranted {
			refused = append(refused, sandbox.Denial{Access: d.Access, Target: d.Target})
			names = append(names, changes.Quote(changes.Relative(d.Target, c.Dir())))
		}
		return isGranted
	})
	if len(refused) == 0 || !mattered {
		return nil, ""
	}
	findings.Explained()
	return refused, "This subcommand is read-only, so it runs without the writable grants, and could not write " +
		strings.Join(names[:min(len(names), 3)], ", ") + ". No rule changes that; take its output from the result."
}
