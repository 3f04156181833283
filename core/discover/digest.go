package discover

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// maxDigest bounds Model.Help, which goes into a tool's description.
const maxDigest = 16_000

// digest joins the pages of the tree. The program's own gets at least half the room, and its
// subcommands' share the rest.
func (n *node) digest() string {
	pages := n.shownBelow()
	const leastShare = 300
	below := 0
	for _, sub := range pages {
		below += len(sub.page.Shown)
	}
	content := text.Shorten(n.page.Shown, maxDigest-min(below, maxDigest/2))
	for i, sub := range pages {
		title := "\n\n=== " + strings.Join(sub.path, " ") + " ===\n"
		room := maxDigest - len(content) - len(title)
		if room < leastShare {
			break
		}
		content += title + text.Shorten(sub.page.Shown, max(room/(len(pages)-i), leastShare))
	}
	return content
}

// shownBelow lists the nodes below n that have a page for the digest, shallow ones first.
func (n *node) shownBelow() (shown []*node) {
	pending := slices.Clone(n.children)
	for len(pending) > 0 {
		next := pending[0]
		pending = append(pending[1:], next.children...)
		if next.page != nil && next.page.Shown != "" {
			shown = append(shown, next)
		}
	}
	return shown
}

// show keeps a page for the digest: every one that the user asked for, and otherwise the first
// that is help. Columns are closed up to save room.
func (h *helpSource) show(got page, recognised bool) {
	if !h.given {
		isBetter := h.shown == "" || recognised && !h.shownIsHelp
		isError := !recognised && got.exitCode != 0
		if !isBetter || isError || h.repeatsAncestor(got.text) {
			return
		}
		h.shown = ""
	}
	var lines []string
	for line := range strings.Lines(got.text[:min(len(got.text), 8*maxDigest)]) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	h.shown = head(strings.TrimSpace(h.shown+"\n\n"+strings.Join(lines, "\n")), keptText)
	h.shownIsHelp = recognised
}
