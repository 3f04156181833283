package discover

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const (
	// MaxHelp is the size of the largest page that is read.
	MaxHelp = 4 << 20
	// maxSubcommandHelp is smaller because many such pages are in hand at once.
	maxSubcommandHelp = 1 << 20
	probeTime         = 5 * time.Second
)

var errHung = errors.New("it did not end")

// page is what one probe printed.
type page struct {
	text     string
	exitCode int
	took     time.Duration
}

// run gets the page, from either stream and whatever the exit code.
func (c HelpCommand) run(ctx context.Context, timeout time.Duration) (page, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var printed atomic.Int64
	stdout := &pageBuffer{printed: &printed, limit: c.limit, stop: stop}
	stderr := &pageBuffer{printed: &printed, limit: c.limit, stop: stop}
	job := proc.Job{Args: c.args, Stdout: stdout, Stderr: stderr, Timeout: timeout, Grace: 100 * time.Millisecond}
	started := time.Now()
	outcome, err := proc.Run(ctx, c.box, job)
	switch {
	case err != nil:
		return page{}, err
	case ctx.Err() != nil:
		return page{}, context.Cause(ctx)
	case outcome.TimedOut:
		return page{}, fmt.Errorf("%w within %s", errHung, timeout)
	case outcome.Signal != "":
		return page{}, errors.New("it was killed by " + outcome.Signal)
	}
	text := Clean(stdout.data)
	if len(stderr.data) > 0 {
		text += "\n" + Clean(stderr.data)
	}
	text = c.mask.String(strings.TrimLeft(text, "\n"))
	return page{text: text, exitCode: outcome.Code, took: time.Since(started)}, nil
}

// runAfter is run for another way to ask, after one that printed previous. The same error for both may
// be about the working directory, so the program is then asked from an empty one.
func (c HelpCommand) runAfter(ctx context.Context, timeout time.Duration, previous string) (page, error) {
	got, err := c.run(ctx, timeout)
	isSameError := err == nil && got.exitCode != 0 && got.text != "" && got.text == previous && !got.looksLikeHelp()
	policy := c.box.Policy
	if !isSameError || policy.Dir == "" {
		return got, err
	}
	policy.Dir = ""
	c.box, err = c.box.Under(policy)
	if err != nil {
		return page{}, err
	}
	elsewhere, err := c.run(ctx, timeout)
	if err != nil || elsewhere.looksLikeHelp() {
		return elsewhere, err
	}
	return got, nil
}

// pageBuffer keeps one stream of a probe, and stops the probe once it has printed more than limit.
type pageBuffer struct {
	data []byte
	// printed counts both streams.
	printed *atomic.Int64
	limit   int
	stop    context.CancelCauseFunc
}

func (b *pageBuffer) Write(data []byte) (int, error) {
	if b.printed.Add(int64(len(data))) > int64(b.limit) {
		b.stop(fmt.Errorf("the help is larger than the limit of %d MiB", b.limit>>20))
	} else {
		b.data = append(b.data, data...)
	}
	return len(data), nil
}

// Clean gives plugins the text that a terminal would show.
func Clean(raw []byte) string {
	text := strings.ToValidUTF8(string(textfile.Decode(raw)), "\ufffd")
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	if strings.Contains(text, "\b") {
		shown := make([]rune, 0, len(text))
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

// isManual recognises a formatted manual page by its running head, NAME(1) ... NAME(1), or by its first headings.
func (p page) isManual() bool {
	head, _, _ := strings.Cut(p.text, "\n")
	if head == "NAME" && strings.Contains(p.text, "\nSYNOPSIS\n") {
		return true
	}
	words := strings.Fields(head)
	return len(words) > 1 && words[0] == words[len(words)-1] && strings.HasSuffix(words[0], ")")
}
