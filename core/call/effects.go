package call

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// These bound a result's denials, and the text of each.
const (
	maxDenials    = 20
	maxDenialText = 1024
)

// These bound, as JSON, what a result holds beside the program's output.
const (
	maxChangedSize = 5000
	maxDeniedSize  = 3000
	maxHintSize    = 3000
)

// Effects is what a call did and was refused, as results and task snapshots say it.
type Effects struct {
	Changed changes.List `json:"changed,omitempty"`
	Denied  []Denial     `json:"denied,omitempty"`
	UndoID  string       `json:"undoId,omitempty"`
}

// Denial is one thing that the sandbox refused.
type Denial struct {
	Access sandbox.Access `json:"access"`
	Target string         `json:"target"`
	// Rule would allow it, unless it is the deny rule that forbids it.
	Rule string `json:"rule,omitempty"`
}

// EffectsSize is about how much memory the effects hold.
func (e Effects) EffectsSize() (size int) {
	for _, line := range e.Changed {
		size += len(line.Path)
	}
	for _, denial := range e.Denied {
		size += len(denial.Target) + len(denial.Rule)
	}
	return size
}

// Brief lets one folder stand for the last changes, where their paths would crowd out the output.
func (e Effects) Brief() Effects {
	all := e.Changed
	if fit.Size(all) > maxChangedSize {
		count := fit.Largest(len(all)-1, func(count int) bool { return fit.Size(folded(all, count)) <= maxChangedSize })
		e.Changed = folded(all, count)
	}
	return e
}

// folded keeps count lines, and adds the folder that holds the rest.
func folded(all changes.List, count int) changes.List {
	folder := filepath.Dir(unquoted(all[count].Path))
	for _, line := range all[count:] {
		path := unquoted(line.Path)
		if filepath.IsAbs(path) != filepath.IsAbs(folder) {
			folder = "/"
			break
		}
		for folder != filepath.Dir(folder) && !paths.Within(path, folder) {
			folder = filepath.Dir(folder)
		}
	}
	if !utf8.ValidString(folder) {
		folder = strconv.Quote(folder)
	}
	return append(all[:count:count], changes.Line{Path: folder, Change: changes.Modified})
}

func unquoted(path string) string {
	if raw, err := strconv.Unquote(path); err == nil && !utf8.ValidString(raw) {
		return raw
	}
	return path
}

// BriefHint cuts the middle out of a very long hint. Its end says what to do.
func BriefHint(hint string) string {
	if len(hint) < maxHintSize/6 { // JSON may spell a byte in six
		return hint
	}
	kept := proc.NewCapture(maxHintSize)
	_, _ = kept.Write([]byte(hint))
	limit := fit.Largest(maxHintSize, func(limit int) bool { return fit.Size(kept.Within(limit).Text) <= maxHintSize })
	return kept.Within(limit).Text
}

// note is kept apart from the program's output, which a caller may be parsing.
func (e Effects) note(undoTool string) string {
	var sentences []string
	if len(e.Changed) > 0 {
		sentences = append(sentences, "Changed: "+e.Changed.String()+".")
	}
	if e.UndoID != "" {
		sentences = append(sentences, "To undo it, call "+undoTool+` with id "`+e.UndoID+`".`)
	}
	return strings.Join(sentences, " ")
}

func listDenials(all []sandbox.Denial) (listed []Denial) {
	all = slices.SortedStableFunc(slices.Values(all), sandbox.ReasonsFirst)
	for _, denial := range all {
		length := fit.Largest(maxDenialText, func(length int) bool {
			return fit.Size(text.Shorten(denial.Target, length)) <= maxDenialText
		})
		next := Denial{Access: denial.Access, Target: text.Shorten(denial.Target, length)}
		if rule := denial.Rule.String(); fit.Size(rule) <= maxDenialText {
			next.Rule = rule
		}
		if len(listed) == maxDenials || fit.Size(listed, next) > maxDeniedSize {
			break
		}
		if !slices.Contains(listed, next) {
			listed = append(listed, next)
		}
	}
	return listed
}

// witness follows one run's writes.
type witness struct {
	changes.Tracker
	journal *undo.Journal
	mask    *mask.Set
}

func (c Checked) newWitness(argv []string) *witness {
	w := &witness{mask: c.plan.Entry.Mask}
	if entry := c.plan.Entry; entry.Undo != nil {
		w.journal = entry.Undo.Begin(argv, c.box.Policy, entry.Audit.Path())
		w.Next = w.journal
	}
	return w
}

// end comes once the run's processes are gone.
func (w *witness) end(policy sandbox.Policy) (changes.List, undo.Kept) {
	changed := maskChanges(w.mask, w.List(policy))
	if w.journal == nil {
		return changed, undo.Kept{}
	}
	kept := w.journal.End(changed)
	kept.Warning = w.mask.String(kept.Warning)
	return changed, kept
}
