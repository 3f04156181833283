package call

import (
	"context"
	"os"
	"slices"
	"syscall"

	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
)

// brokenPipe is the exit code of a stage whose reader needed no more.
const brokenPipe = 128 + int(syscall.SIGPIPE)

// refusedStage is the refusal of a line for one of its stages, under which it is recorded.
type refusedStage struct {
	error
	plan Plan
}

func (r refusedStage) Unwrap() error { return r.error }

func (p Plan) refusedFor(cause error) error {
	return refusedStage{cmdline.InStage(p.Stage.Number, p.Stage.Program, cause), p}
}

// files returns those that the stage's redirections name.
func (s Stage) files() (files []string) {
	for _, redirection := range s.Redirections {
		if redirection.How != inside.Copy {
			files = append(files, redirection.Target)
		}
	}
	return files
}

// stageRun is one stage of a pipeline.
type stageRun struct {
	Checked
	watch Watch
	// pipes are its ends of those to its neighbours.
	pipes []*os.File

	record *record
	ended  finished
	err    error
}

func (s *stageRun) closePipes() {
	for _, pipe := range s.pipes {
		pipe.Close()
	}
}

// start returns when the stage's processes are gone, or it has failed to start.
func (s *stageRun) start(ctx context.Context, lineID string) {
	defer s.closePipes()
	s.record, s.err = s.begin(lineID)
	if s.err == nil {
		s.ended, s.err = s.run(ctx, s.watch)
	}
}

// end closes the stage's record, once the last stage of its pipeline has ended too.
func (s *stageRun) end(last *stageRun) (stageEnd, error) {
	if s.record != nil {
		defer s.record.end()
	}
	if s.err != nil && s.record != nil {
		s.record.neverRan(s.err)
	}
	if s.err != nil {
		return stageEnd{}, cmdline.InStage(s.plan.Stage.Number, s.plan.Stage.Program, explainStartFailure(s.err))
	}
	stdout, stderr := s.ended.output.said()
	if s != last {
		s.ended.okExit = append(slices.Clip(s.ended.okExit), brokenPipe)
	}
	if s != last && last.err == nil && len(s.plan.Stage.Redirections) > 0 { // 2>&1 sent its complaints down the pipe
		stdout, _ = last.ended.output.said()
	}
	verdict := s.judge(s.ended, stdout.Text, stderr.Text, s.record)
	return stageEnd{verdict: verdict, plan: s.plan, stopped: s.ended.outcome.Stopped}, nil
}

// stageEnd is what became of a stage.
type stageEnd struct {
	verdict
	plan    Plan
	stopped bool
}

// endsLine reports whether the stage was cut short, so that what follows would work on a part.
func (s stageEnd) endsLine() bool { return s.stopped || s.Limit != "" }

func (s stageEnd) name() string { return cmdline.StageName(s.plan.Stage.Number, s.plan.Stage.Program) }
