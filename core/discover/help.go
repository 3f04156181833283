package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// helpSource asks one command for its help, in one way after another.
type helpSource struct {
	*Query
	// attempts holds the ways still to be tried.
	attempts []HelpCommand
	// given is set where the user named the attempts, and so all are to be read.
	given bool
	// ancestors identify the pages of the commands above.
	ancestors []fingerprint

	// hung is set where a subcommand ran out of time before it had given any help.
	hung     bool
	findings []Finding
	merged   Merged
	text     fingerprint
	// shown is the command's part of the digest.
	shown       string
	shownIsHelp bool
}

// probe is one attempt at a command's help, and what came of it.
type probe struct {
	command HelpCommand
	page    page
	// unread says why no plugin was shown the page.
	unread  string
	reading plugins.Reading
}

// slowProbe is the time past which a list does not wait for another way to ask.
const slowProbe = 300 * time.Millisecond

// read makes the attempts that are worth it. It calls slow after one that took long and gave no page.
func (h *helpSource) read(ctx context.Context, slow func()) {
	var previous string
	for len(h.attempts) > 0 {
		got := probe{command: h.attempts[0]}
		h.attempts = h.attempts[1:]
		var err error
		got.page, err = h.run(ctx, got.command, previous)
		if err != nil {
			h.hung = errors.Is(err, errHung) && len(h.Path) > 0 && size(h.merged.Command) == 0
			h.failed = !h.hung
			return // what hangs or floods once is not asked again
		}
		previous = got.page.text
		h.Pages = append(h.Pages, got.page.text)
		got.unread = h.whyUnread(got.page)
		if got.unread == "" {
			got.reading = h.readPage(got.page)
		}
		if h.KeepHelp {
			h.show(got.page, got.reading.Confidence > 0)
		}
		whyAnother := h.consider(got)
		h.logProbe(got, whyAnother)
		if len(h.attempts) > 0 && got.page.took > slowProbe && size(h.merged.Command) == 0 {
			slow()
		}
	}
}

// whyUnread returns "" for a page that the plugins should read.
func (h *helpSource) whyUnread(got page) string {
	switch {
	case strings.TrimSpace(got.text) == "":
		return "it printed nothing"
	case h.repeatsAncestor(got.text):
		return "it repeats the help of a command above it"
	case got.isManual() && len(h.attempts) > 0 && !h.given:
		return "it is a manual, and there may be a shorter page"
	}
	return ""
}

// consider keeps what a page says, and leaves in h.attempts what is still worth trying. If there is
// any, the result says why.
func (h *helpSource) consider(got probe) (whyAnother string) {
	if got.reading.Confidence == 0 {
		return "no plugin recognised it"
	}
	first := h.take(got)
	command := got.reading.Command
	fuller := h.asking(slices.Concat(h.Path, command.FullHelp)...)
	isHelp := size(command) > 0 || got.page.exitCode == 0 && command.Usage != ""
	switch {
	case h.given:
		return "every --help-command is read"
	case !isHelp:
		h.attempts = got.page.skipTo(h.attempts)
		return "it lists no flag or subcommand"
	case first && len(command.FullHelp) > 0 && !h.TopHelpOnly && !slices.Equal(fuller.args, got.command.args):
		h.attempts = []HelpCommand{fuller}
		return "it points to fuller help"
	}
	h.attempts = got.page.referrals(h.attempts)
	return "it refers to another page"
}

// take adds a page's reading to what is known, and reports whether it is the first to say anything.
func (h *helpSource) take(got probe) (first bool) {
	finding := Finding{Kind: FromHelp, Origin: got.command.String(), Reading: got.reading}
	known := h.merged.Command
	first = size(known) == 0
	switch {
	case first && (h.merged.Confidence == 0 || size(finding.Command) > 0):
		h.text = fingerprintOf(got.page.text)
		h.findings = []Finding{finding}
	case h.given:
		h.findings = append(h.findings, finding)
	default: // the fuller page leads, but the short one introduces the program
		finding.Command.Summary = cmp.Or(known.Summary, finding.Command.Summary)
		if len(known.FullHelp) > 0 {
			finding.Command.FullHelp = known.FullHelp
		}
		h.findings = slices.Insert(h.findings, 0, finding)
	}
	h.merged = Merge(h.findings...)
	return first
}

// repeatsAncestor spots a program that answers `sub --help` with its general help.
func (h *helpSource) repeatsAncestor(text string) bool {
	return slices.ContainsFunc(h.ancestors, func(ancestor fingerprint) bool { return ancestor.isIn(text) })
}

// fingerprint identifies a text without holding it.
type fingerprint struct {
	Start  string `json:"start"`
	Length int    `json:"length"`
	Digest string `json:"digest"`
}

func fingerprintOf(text string) fingerprint {
	text = head(strings.TrimSpace(text), keptText)
	return fingerprint{Start: head(text, 64), Length: len(text), Digest: digest(text)}
}

func (f fingerprint) isIn(text string) bool {
	start := strings.Index(text, f.Start)
	return f.Length > 0 && start >= 0 && f.Length <= len(text)-start && digest(text[start:start+f.Length]) == f.Digest
}

// keptText bounds what is held or compared of a page.
const keptText = 32 << 10

// head returns a copy of the start of text, so that the rest can be freed.
func head(text string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

// listsSiblings spots a page that is really about the parent, as git's manual of `stash` is for
// `stash list`: it lists the same subcommands, or mostly those and this one.
func listsSiblings(name string, own, parent *spec.Command) bool {
	shared := 0
	for _, sub := range own.Subcommands {
		if parent.Subcommand(sub.Name) != nil {
			shared++
		}
	}
	listsTheSame := shared > 0 && shared == len(own.Subcommands) && shared == len(parent.Subcommands)
	listsItself := own.Subcommand(name) != nil
	return listsTheSame || listsItself && 2*shared > len(own.Subcommands)
}
