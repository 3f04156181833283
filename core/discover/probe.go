package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cli2mcp/cli2mcp/core/proc"
)

const (
	// MaxHelp is the size of the largest page that is read.
	MaxHelp   = 4 << 20
	probeTime = 5 * time.Second
)

// ErrTooLarge is the error for a page past MaxHelp.
var ErrTooLarge = fmt.Errorf("the help is larger than the limit of %d MiB", MaxHelp>>20)

// page is what one probe printed.
type page struct {
	text     string
	exitCode int
}

// probe runs the program for its help. The exit code does not matter, nor which stream it uses.
func (p Program) probe(ctx context.Context, args []string) (page, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &pageBuffer{stop: stop}, &pageBuffer{stop: stop}
	job := proc.Job{Args: slices.Concat(p.FixedArgs, args), Stdout: stdout, Stderr: stderr, Timeout: probeTime, Grace: 100 * time.Millisecond}
	outcome, err := proc.Run(ctx, p.Probes, job)
	switch {
	case err != nil:
		return page{}, err
	case ctx.Err() != nil:
		return page{}, context.Cause(ctx)
	case outcome.TimedOut:
		return page{}, fmt.Errorf("it did not end within %s", probeTime)
	case outcome.Signal != "":
		return page{}, errors.New("it was killed by " + outcome.Signal)
	}
	text := Clean(stdout.data)
	if len(stderr.data) > 0 {
		text += "\n" + Clean(stderr.data)
	}
	return page{strings.TrimLeft(text, "\n"), outcome.Code}, nil
}

type pageBuffer struct {
	data []byte
	stop context.CancelCauseFunc
}

func (b *pageBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > MaxHelp {
		b.stop(ErrTooLarge)
	} else {
		b.data = append(b.data, data...)
	}
	return len(data), nil
}

// Clean gives plugins the text that a terminal would show.
func Clean(raw []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw) // it replaces what it cannot read
	text := string(decoded)
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	if strings.Contains(text, "\b") {
		var shown []rune
		for _, r := range text {
			if r != '\b' {
				shown = append(shown, r)
			} else if len(shown) > 0 {
				shown = shown[:len(shown)-1]
			}
		}
		text = string(shown)
	}
	return lineEnds.Replace(text)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// isManual recognises a formatted manual page by its running head: NAME(1) ... NAME(1).
func (p page) isManual() bool {
	head, _, _ := strings.Cut(p.text, "\n")
	words := strings.Fields(head)
	return len(words) > 1 && words[0] == words[len(words)-1] && strings.HasSuffix(words[0], ")")
}
