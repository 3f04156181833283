// Package cmdline reads a command line: programs joined by |, &&, || and ;, with quotes, patterns and
// redirections. It takes the part of sh whose commands can all be known before any of them runs.
package cmdline

import (
	"iter"

	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// Line is pipelines that run one after another. S is what a stage has become: a Stage, and then a plan of a call.
type Line[S any] []Pipeline[S]

// Pipeline is stages that run at once, with the stdout of each as the stdin of the next.
type Pipeline[S any] struct {
	When    Condition
	Negated bool
	Stages  []S
}

// Condition says when a pipeline runs, given the status of the last one that did.
type Condition int

// The conditions, for ;, && and ||.
const (
	Always Condition = iota
	OnSuccess
	OnFailure
)

// Holds reports whether a pipeline runs after that status.
func (c Condition) Holds(status int) bool { return c == Always || (c == OnSuccess) == (status == 0) }

// Stage is one command, as it was written.
type Stage struct {
	Program      string
	Args         []text.Word
	Redirections []inside.Redirection
	// Stdin is the text of a here-document.
	Stdin *string
}

// Stages yields every stage in the order of the line.
func (l Line[S]) Stages() iter.Seq[S] {
	return func(yield func(S) bool) {
		for _, pipeline := range l {
			for _, stage := range pipeline.Stages {
				if !yield(stage) {
					return
				}
			}
		}
	}
}

// Map returns a line of the same shape. It gives convert each stage with its number, from 1, and stops at an error.
func Map[S, T any](line Line[S], convert func(number int, stage S) (T, error)) (Line[T], error) {
	mapped := make(Line[T], len(line))
	number := 0
	for i, pipeline := range line {
		mapped[i] = Pipeline[T]{When: pipeline.When, Negated: pipeline.Negated}
		for _, stage := range pipeline.Stages {
			number++
			converted, err := convert(number, stage)
			if err != nil {
				return nil, err
			}
			mapped[i].Stages = append(mapped[i].Stages, converted)
		}
	}
	return mapped, nil
}
