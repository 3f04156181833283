package call

import (
	"crypto/sha256"
	"fmt"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
)

// Question asks a person to approve one Plan.
type Question struct {
	Text string
	// Digest covers all that decides what the Plan does.
	Digest [sha256.Size]byte
}

// Answer is what came of the Question with that Digest.
type Answer struct {
	Verdict Verdict
	Digest  [sha256.Size]byte
}

// Verdict is an Answer in one word, as the audit log has it.
type Verdict string

// The verdicts. Only the first lets a call run.
const (
	Accepted     Verdict = "accepted"
	Declined     Verdict = "declined"
	Dismissed    Verdict = "cancelled"
	Unanswered   Verdict = "unanswered"
	Unanswerable Verdict = "unanswerable"
	Expired      Verdict = "expired"
	Replayed     Verdict = "replayed"
	Altered      Verdict = "altered"
	Unverified   Verdict = "unverified"
)

var whyNot = map[Verdict]string{
	Declined:     "the user declined it. Do not try it another way",
	Dismissed:    "the question was dismissed. Ask the user before trying again",
	Unanswered:   "no answer came",
	Unanswerable: "this client cannot put a question to its user. The user can run the command",
	Expired:      "the approval has expired. Call again, without it",
	Unverified:   "the queue that holds the question cannot be reached. Call again, without the approval",
	Replayed:     "that approval has been used. Call again, without it",
	Altered:      "the approval is not one that this server gave for this call. Call again, without it",
}

// unapproved is the refusal of a call that needed approval.
type unapproved struct{ verdict Verdict }

func (u unapproved) Error() string {
	return "this call needs a person's approval, and " + whyNot[u.verdict]
}

func (unapproved) Is(target error) bool { return target == callpolicy.ErrRefused }

// Asking is what a request brings to the matter of approval.
type Asking struct {
	// CanAsk lets the result be a Question, and Answer is what came of an earlier one.
	CanAsk bool
	Answer *Answer
}

// settle returns the verdict on a question, or "" if that is still to be put.
func (a Asking) settle(question Question) Verdict {
	switch {
	case a.Answer == nil && a.CanAsk:
		return ""
	case a.Answer == nil:
		return Unanswerable
	case a.Answer.Digest != question.Digest && a.Answer.Verdict != Unverified:
		return Altered
	}
	return a.Answer.Verdict
}

// Ask returns a call that may run, or else the Question that must be answered first.
func (c Checked) Ask(asking Asking) (Checked, *Question, error) {
	if asking.Answer == nil && c.firstToAsk() == nil {
		return c, nil, nil
	}
	question, err := c.question()
	if err != nil {
		return c, nil, err
	}
	verdict := asking.settle(question)
	if verdict == "" {
		c.plan.Entry.Debug("call waits for approval", c.plan.Tool)
		return c, &question, nil
	}
	if verdict != Accepted {
		return c, nil, c.refusedAs(verdict)
	}
	c.approved = true
	if c.line != nil {
		c.line, _ = cmdline.Map(c.line, func(_ int, stage Checked) (Checked, error) {
			stage.approved = true
			return stage, nil
		})
	}
	return c, nil, nil
}

// firstToAsk returns the call, or the first of its stages, that lacks the approval which it needs.
func (c Checked) firstToAsk() *Checked {
	if c.asks && !c.approved {
		return &c
	}
	for stage := range c.line.Stages() {
		if stage.asks && !stage.approved {
			return &stage
		}
	}
	return nil
}

func (c Checked) refusedAs(verdict Verdict) error {
	if c.line == nil {
		return unapproved{verdict}
	}
	stage := c.firstToAsk()
	if stage == nil {
		stage = &c.line[0].Stages[0]
	}
	return stage.plan.refusedFor(unapproved{verdict})
}

// needsApproval is given the sandbox that the Plan will run in.
func (c Checked) needsApproval() bool {
	policy := c.plan.Entry.CallPolicy
	if policy == nil || c.plan.Probe != nil {
		return false
	}
	if policy.Asks(c.plan.Args) {
		return true
	}
	if !policy.AskWrites || c.box.Policy.ReadOnly() {
		return false
	}
	isUnenforced := c.box.Policy.Off || c.plan.Stage.writes()
	return isUnenforced || c.reading != callpolicy.OnlyReads
}

var errPatternInQuestion = fmt.Errorf("%w a pattern in a command that needs approval, "+
	"since the person must see each name; write them out", callpolicy.ErrRefused)
