package call

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

const (
	// maxQuestion is about the most that a person will read. Words are never cut to fit.
	maxQuestion = 16 << 10
	// maxShownInput is how much of stdin is shown.
	maxShownInput = 2000
)

// wording builds a Question. All that a caller wrote is on indented lines, which Markdown shows as they are.
type wording struct {
	strings.Builder
	// unshown gets what the text leaves out.
	unshown io.Writer
}

func (c Checked) question() (Question, error) {
	digest := sha256.New()
	w := wording{unshown: digest}
	w.WriteString("Allow this to run, once?\n")
	if c.line == nil {
		w.addCall(c)
	} else {
		w.addLine(c)
	}
	if w.Len() > maxQuestion {
		const tooLong = "this call needs a person's approval, and is longer than the %d KiB that can be shown; " +
			"put long text in a file"
		return Question{}, fmt.Errorf(tooLong, maxQuestion>>10)
	}
	fmt.Fprintf(digest, "%q %q %q", c.plan.Caller.User, c.plan.Tool, w.String())
	shown := c.plan.Entry.Mask.String(w.String())
	return Question{Text: shown, Digest: [sha256.Size]byte(digest.Sum(nil))}, nil
}

var conditions = map[cmdline.Condition]string{
	cmdline.Always:    "Then",
	cmdline.OnSuccess: "If that succeeds",
	cmdline.OnFailure: "If that fails",
}

func (w *wording) addLine(c Checked) {
	for i, pipeline := range c.line {
		if i > 0 {
			w.WriteString("\n" + conditions[pipeline.When] + ":\n")
		}
		if pipeline.Negated {
			w.WriteString("\nWith success and failure swapped:\n")
		}
		for j, stage := range pipeline.Stages {
			if j > 0 {
				w.WriteString("\nPiped to:\n")
			}
			w.addCall(stage)
		}
	}
	if c.plan.input() != nil {
		w.WriteString("\nThe line reads:\n\n")
		w.addInput(c.plan)
	}
}

func (w *wording) addCall(c Checked) {
	var words []string
	argv := c.plan.Argv()
	for i, arg := range argv {
		written := i - (len(argv) - len(c.plan.Stage.Patterns))
		if written >= 0 && c.plan.Stage.Patterns[written] != "" {
			words = append(words, "(files matching "+undisguised(c.plan.Stage.Patterns[written])+")")
		} else {
			words = append(words, undisguised(arg))
		}
	}
	for _, r := range c.plan.Stage.Redirections {
		words = append(words, strconv.Itoa(r.Stream)+string(r.How)+undisguised(r.Target))
	}
	w.WriteString("\n")
	w.addField("command", strings.Join(words, " "))
	dir := "an empty folder"
	if c.box.Policy.Off {
		dir = "the server's"
	}
	if c.Dir() != "" {
		dir = undisguised(c.Dir())
	}
	w.addField("directory", dir)
	w.addField("grants", cmp.Or(c.box.Policy.Flags(), "none"))
	for _, credential := range c.box.Policy.Credentials {
		w.addField("secret", credential.String())
	}
	w.addInput(c.plan)
}

func (w *wording) addField(name, value string) { fmt.Fprintf(w, "    %-10s %s\n", name+":", value) }

func (w *wording) addInput(plan Plan) {
	input := plan.input()
	if input == nil {
		return
	}
	head, _ := io.ReadAll(io.LimitReader(input, maxShownInput))
	rest, _ := io.Copy(w.unshown, input)
	shown := undisguised(string(head))
	if rest > 0 {
		shown += fmt.Sprintf(" and %d more bytes, not shown", rest)
	}
	w.addField("stdin", shown)
}

var plainWord = text.Pattern(`^[\w./:=@%+,^-]+$`)

// undisguised quotes a word so that it cannot end its line, pass for several words or for
// another letter, or push what follows out of sight.
func undisguised(word string) string {
	if plainWord().MatchString(word) {
		return word
	}
	return strings.ReplaceAll(strconv.QuoteToASCII(word), "  ", ` \x20`)
}
