package task

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// Names are the names of one group's task tools.
type Names struct {
	Run, Status, Wait, Cancel, List, Forget string
}

// NamesFrom asks for the name of each tool by its verb.
func NamesFrom(name func(verb string) string) Names {
	return Names{name("run"), name("status"), name("wait"), name("cancel"), name("list"), name("forget")}
}

// Follower turns a call into a task's events and snapshot.
type Follower interface {
	// Details returns those that the call's task starts with, or nil.
	Details(plan call.Plan) Details
	// Follow runs the call under watch. If its result is an error, it has set the snapshot's ExitError.
	Follow(ctx context.Context, t *Task, checked call.Checked, watch call.Watch) call.Result
}

// Group is the tasks that one set of task tools can see, and how they are run.
type Group struct {
	Registry *Registry
	Names    Names
	Follower Follower
	// Timeout is for a task, and PlainTimeout for a plain call, which becomes one after DetachAfter.
	Timeout, PlainTimeout, DetachAfter time.Duration
	// TextLimit is how much of a task's text is kept, up to MaxText. If it is fit.Shared, each reply has what fits.
	TextLimit int
}

func (g *Group) spec(checked call.Checked, size int, watch call.Watch) Spec {
	textLimit := min(g.TextLimit, MaxText)
	if g.TextLimit == fit.Shared {
		textLimit = 0
	}
	return Spec{
		Owner:     Scope{User: checked.Plan().Caller.User, Group: g.Names.Run},
		Initial:   Snapshot{Cwd: checked.Dir(), Details: g.Follower.Details(checked.Plan())},
		Size:      size,
		TextLimit: textLimit,
		Run:       func(ctx context.Context, t *Task) call.Result { return g.Follower.Follow(ctx, t, checked, watch) },
	}
}

// Spec describes the task of a call, whose arguments hold about size bytes.
func (g *Group) Spec(checked call.Checked, size int) Spec {
	return g.spec(checked, size, call.Watch{Timeout: g.Timeout, Grace: Grace})
}

// Start queues the call that was made of an order.
func (g *Group) Start(checked call.Checked, size int, order Order) (*Task, error) {
	started, err := g.Registry.Store().Start(g.Spec(checked, size), order)
	if err != nil {
		return nil, err
	}
	plan := checked.Plan()
	plan.Entry.Debug("call queued as a task", plan.Tool, "task", started.id)
	return started, nil
}

// PlainCall is a call whose client waits for its result.
type PlainCall struct {
	// Arrived is when the client sent it; zero means now.
	Arrived time.Time
	// Size is about what its arguments hold.
	Size     int
	Progress io.Writer
}

// RunOrDetach returns a call's result, or if the call is slow, the snapshot of the task that it goes on as.
func (g *Group) RunOrDetach(ctx context.Context, checked call.Checked, plain PlainCall) call.Result {
	plan := checked.Plan()
	watch := call.Watch{Progress: plain.Progress, Timeout: cmp.Or(g.PlainTimeout, g.Timeout), Grace: proc.DefaultGrace}
	t, err := g.Registry.Launch(g.spec(checked, plain.Size, watch))
	if err != nil {
		return call.Refuse(plan, err)
	}
	// The client's clock started when it sent the call, which may since have waited for a slot.
	slow := time.NewTimer(g.DetachAfter - time.Since(cmp.Or(plain.Arrived, time.Now())))
	defer slow.Stop()
	for {
		select {
		case <-t.gone:
			return t.result
		case <-ctx.Done():
			t.cancel()
			<-t.gone
		case <-slow.C:
			adopted := g.Registry.Store().Adopt(t)
			if adopted {
				plan.Entry.Debug("call goes on as a task", plan.Tool, "task", t.id)
				return g.detached(t)
			}
		}
	}
}

func (g *Group) detached(t *Task) call.Result {
	const hint = "The call is still running, as a task. Follow it with %s, or end it with %s."
	reply := func(snapshot Snapshot) call.Result {
		snapshot.Hint = fmt.Sprintf(hint, g.Names.Wait, g.Names.Cancel)
		result := Reply(snapshot.View())
		result.Structured = snapshot.View()
		return result
	}
	return reply(t.snapshotFor(reply))
}
