package call

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Checked is a Plan that may run.
type Checked struct {
	plan Plan
	// box is the entry's, or a narrower one.
	box     *box.Box
	reading callpolicy.Reading
	// asks is set where it needs a person's approval.
	asks, approved bool
	// line holds the stages of the Plan's Line.
	line cmdline.Line[Checked]
	// complaints names the folders that a stage's patterns could not list.
	complaints string
}

// Plan returns what was checked.
func (c Checked) Plan() Plan { return c.plan }

// Dir is where the call runs, or the first stage that has a directory. Empty means an empty folder.
func (c Checked) Dir() string {
	for stage := range c.line.Stages() {
		if dir := stage.Dir(); dir != "" {
			return dir
		}
	}
	if c.box == nil {
		return ""
	}
	return cmp.Or(c.plan.Dir, c.box.Policy.Dir)
}

// Check decides whether a Plan may run. It records nothing: a caller that meant to run the Plan
// hands the error to Refuse.
func Check(plan Plan) (Checked, error) {
	if err := checkDir(plan); err != nil {
		return Checked{}, err
	}
	if plan.Line == nil {
		return checkOne(plan)
	}
	if err := plan.findInput(); err != nil {
		return Checked{}, err
	}
	line, err := cmdline.Map(plan.Line, func(_ int, stage Plan) (Checked, error) {
		stage.Dir = plan.Dir
		stage.Caller = plan.Caller
		checked, err := checkOne(stage)
		if err != nil {
			return checked, stage.refusedFor(err)
		}
		return checked, nil
	})
	return Checked{plan: plan, line: line}, err
}

func (p *Plan) findInput() error {
	if p.StdinFrom == "" {
		return nil
	}
	output, err := p.Entry.Spool.Find(p.Caller.User, p.StdinFrom)
	if err != nil {
		return err
	}
	p.keptInput = output.Stdout.Reader()
	if kept := p.keptInput.Size(); kept < output.Stdout.Total {
		return fmt.Errorf("only %d of that output's %d bytes were kept; pipe from the command that made it",
			kept, output.Stdout.Total)
	}
	return nil
}

func checkOne(plan Plan) (Checked, error) {
	if err := checkCallPolicy(plan); err != nil {
		return Checked{}, err
	}
	reading := plan.reading()
	confined, err := sandboxOf(plan, reading)
	if err != nil {
		return Checked{}, err
	}
	checked := Checked{plan: plan, box: confined, reading: reading}
	checked.asks = checked.needsApproval()
	if checked.asks && plan.Stage.hasPatterns() {
		return Checked{}, errPatternInQuestion
	}
	return checked, nil
}

func checkCallPolicy(plan Plan) error {
	if plan.Entry.CallPolicy == nil || plan.Probe != nil {
		return nil
	}
	return plan.Entry.CallPolicy.Check(plan.Args)
}

// checkDir asks only that one stage can read the directory. A filter needs no files, and to be there grants none.
func checkDir(plan Plan) error {
	if plan.Dir == "" {
		return nil
	}
	reads := func(part Plan) bool {
		return part.Line == nil && (part.Entry.Box.Policy.Off || part.Entry.Box.Policy.Reads(plan.Dir))
	}
	if !reads(plan) && !slices.ContainsFunc(slices.Collect(plan.Line.Stages()), reads) {
		return fmt.Errorf("the directory %.300s is not one that this call may read", plan.Dir)
	}
	if !paths.IsDir(plan.Dir) {
		return fmt.Errorf("there is no directory %.300s", plan.Dir)
	}
	return nil
}
