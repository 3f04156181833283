// Package doctor shows each protection at work: it tries an action with the sandbox off, where it
// must succeed, and then under the user's rules. It touches only what it made itself.
package doctor

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/attempt"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

const attemptArgument = "--internal-attempt"

// AttemptIfAsked turns this process into a probe, if it was started as one.
func AttemptIfAsked() {
	if len(os.Args) == 4 && os.Args[1] == attemptArgument {
		attempt.Actions["linger"] = linger
		attempt.Actions["sleep"] = sleep
		attempt.Main(os.Args[2], os.Args[3])
	}
}

// Status is the verdict on one protection.
type Status string

// The verdicts.
const (
	Enforced Status = "enforced"
	Open     Status = "OPEN"
	// Granted means that the rules ask for the action to be allowed.
	Granted Status = "granted"
	// Untested means that the action does not work here even without a sandbox.
	Untested Status = "untested"
)

// Finding is one protection, and what its probe showed.
type Finding struct {
	Protection, Mechanism, Evidence string
	Status                          Status
}

// Examine probes a sandbox with the given rules, which are as a Policy holds them.
func Examine(ctx context.Context, policy sandbox.Policy) ([]Finding, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	site, err := newSite(policy)
	if err != nil {
		return nil, err
	}
	defer site.close()
	config := box.Config{Program: self, Dir: string(os.PathSeparator), Rules: []sandbox.Rule{{Kind: sandbox.Off}}}
	control, err := box.New(config)
	if err != nil {
		return nil, err
	}
	confined := control
	if !policy.Off {
		config.Rules = slices.Concat(policy.Rules, site.rules)
		confined, err = box.New(config)
		if err != nil {
			return nil, err
		}
	}
	var findings []Finding
	for _, p := range site.probes(confined.Mechanisms) {
		findings = append(findings, p.run(ctx, control, confined))
	}
	return append(findings, site.survivors(ctx, confined)), ctx.Err()
}

type probe struct {
	protection, mechanism string
	action, target        string
	// granted is set where the rules allow the action.
	granted bool
}

func (p probe) run(ctx context.Context, control, confined *box.Box) Finding {
	code, said := try(ctx, confined, p.action, p.target)
	if code == 0 && p.granted {
		return Finding{Protection: p.protection, Status: Granted, Evidence: p.action + " succeeded"}
	}
	if code == 0 {
		return p.finding(Open, p.action+" succeeded")
	}
	controlCode, controlSaid := try(ctx, control, p.action, p.target)
	if controlCode != 0 {
		return p.finding(Untested, p.action+" fails outside too: "+controlSaid)
	}
	if code != attempt.Refused {
		return p.finding(Untested, p.action+": "+said)
	}
	return p.finding(Enforced, p.action+": "+said)
}

func (p probe) finding(status Status, evidence string) Finding {
	return Finding{Protection: p.protection, Mechanism: p.mechanism, Status: status, Evidence: evidence}
}

func try(ctx context.Context, sandboxed *box.Box, action, target string) (code int, said string) {
	output := proc.NewCapture(1 << 10)
	outcome, err := proc.Run(ctx, sandboxed, proc.Job{
		Args: []string{attemptArgument, action, target}, Stdout: io.Discard, Stderr: output, Timeout: time.Minute,
	})
	if err != nil {
		return -1, err.Error()
	}
	text := strings.TrimSpace(output.Output().Text)
	return outcome.Code, strings.TrimSpace(text[strings.LastIndex(text, ":")+1:])
}
