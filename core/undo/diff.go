package undo

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/cli2mcp/cli2mcp/core/changes"
)

// maxCompared is the size of the largest file whose lines are compared.
const maxCompared = 1 << 20

// Diff shows how the paths that the call changed differ now from what they were before it.
func (c *Claim) Diff(to io.Writer) {
	d := differ{Claim: c, to: to}
	defer d.system.forget()
	c.tree.root.eachOld(d.showOld)
	c.tree.root.eachNow(func(n *node) {
		if old := n.now.folder.held[n.now.name]; n.isNew() && (old == nil || !old.isRemoved()) {
			d.say("created %s", d.name(n.path()))
			d.compare(os.DevNull, nil, n.path())
		}
	})
}

type differ struct {
	*Claim
	to     io.Writer
	system system
}

func (d *differ) say(format string, args ...any) { fmt.Fprintf(d.to, format+"\n", args...) }

func (d *differ) name(path string) string { return changes.Quote(changes.Relative(path, d.Dir)) }

func (d *differ) showOld(n *node) {
	if n.file == nil || !n.isAltered() {
		return
	}
	name := d.name(n.oldPath())
	now := n
	if n.isRemoved() {
		now = n.origin.occupant()
	}
	switch {
	case now == nil || now != n && !now.isNew():
		d.say("deleted %s", name)
		d.compare(name, n.file, "")
		return
	case now == n && n.isDisplaced():
		d.say("renamed %s to %s", name, d.name(n.path()))
	default:
		d.say("modified %s", name)
	}
	if before := n.file.before.Mode; before != now.left.Mode {
		d.say("mode %v to %v", before, now.left.Mode)
	}
	if now != n || n.file.content != 0 {
		d.compare(name, n.file, now.path())
	}
}

// compare takes no old file for one that was created, and no path for one that was deleted.
func (d *differ) compare(oldName string, old *oldFile, path string) {
	before, hasBefore := d.oldText(old)
	after, hasAfter := d.textAt(path)
	if !hasBefore || !hasAfter {
		d.say("(the content is too large to show, or is not text)")
		return
	}
	newName := os.DevNull
	if path != "" {
		newName = d.name(path)
	}
	_, hunks, _ := strings.Cut(string(diff.Diff(oldName, before, newName, after)), "\n")
	fmt.Fprint(d.to, withoutControls(hunks))
}

func (d *differ) oldText(old *oldFile) ([]byte, bool) {
	switch {
	case old == nil:
		return nil, true
	case old.before.Mode.Type() == fs.ModeSymlink:
		return describeLink(old.target), true
	case old.lost:
		return nil, false
	}
	return readText(io.NewSectionReader(d.log, old.content, old.size))
}

func (d *differ) textAt(path string) ([]byte, bool) {
	if path == "" {
		return nil, true
	}
	now, err := d.system.look(path)
	if now.Mode.Type() == fs.ModeSymlink {
		target, err := d.system.readLink(path)
		return describeLink(target), err == nil
	}
	if !now.Exists || !now.Mode.IsRegular() {
		return nil, err == nil
	}
	file, err := d.system.open(path, os.O_RDONLY)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	return readText(file)
}

func describeLink(target string) []byte { return []byte("link to " + changes.Quote(target) + "\n") }

func readText(from io.Reader) ([]byte, bool) {
	text, err := io.ReadAll(io.LimitReader(from, maxCompared+1))
	return text, err == nil && len(text) <= maxCompared && utf8.Valid(text) && !bytes.ContainsRune(text, 0)
}

// withoutControls keeps a file's content from driving the terminal.
func withoutControls(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
