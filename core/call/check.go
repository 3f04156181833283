package call

import (
	"fmt"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Checked is a Plan that may run.
type Checked struct {
	plan Plan
	// box is the entry's, or a narrower one.
	box *box.Box
}

// Plan returns what was checked.
func (c Checked) Plan() Plan { return c.plan }

// Dir is where the call runs. Empty means an empty folder.
func (c Checked) Dir() string { return c.box.Policy.Dir }

// Check decides whether a Plan may run. It records nothing: a caller that meant to run the Plan
// hands the error to Refuse.
func Check(plan Plan) (Checked, error) {
	if err := checkCallPolicy(plan); err != nil {
		return Checked{}, err
	}
	confined, err := narrow(plan)
	if err != nil {
		return Checked{}, err
	}
	return Checked{plan: plan, box: confined}, nil
}

func checkCallPolicy(plan Plan) error {
	if plan.Entry.CallPolicy == nil || plan.Probe != nil {
		return nil
	}
	return plan.Entry.CallPolicy.Check(plan.Args)
}

// narrow returns the sandbox for a Plan's own policy and directory.
func narrow(plan Plan) (*box.Box, error) {
	if plan.Policy == nil && plan.Dir == "" {
		return plan.Entry.Box, nil
	}
	policy := plan.Entry.Box.Policy
	if plan.Policy != nil {
		policy = *plan.Policy
	}
	if plan.Dir != "" {
		policy.Dir = paths.Resolve(plan.Dir)
		if !filepath.IsAbs(plan.Dir) || !policy.Off && !policy.Reads(policy.Dir) {
			return nil, fmt.Errorf("the directory %.300s is not one that this call may read", plan.Dir)
		}
	}
	return plan.Entry.Box.Under(policy)
}
