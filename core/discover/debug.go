package discover

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// What --log-level debug tells of probes and the cache. Each function returns before it builds
// anything if that level is off.

// logProbe tells what a probe gave, and why the next attempt follows, if it has one.
func (h *helpSource) logProbe(got probe, whyAnother string) {
	if !h.Log.IsDebug() {
		return
	}
	command := got.command.String()
	h.Log.Debug("a help probe ended", "command", command, "exit", got.page.exitCode,
		"bytes", len(got.page.text), "time", got.page.took.Round(10*time.Microsecond))
	if reading := got.reading; reading.Confidence > 0 {
		h.Log.Debug("a plugin read the page", "command", command, "plugin", reading.Plugin, "format", reading.Format,
			"confidence", reading.Confidence,
			"flags", len(reading.Command.Options), "subcommands", len(reading.Command.Subcommands))
	}
	why := cmp.Or(got.unread, whyAnother)
	switch {
	case len(h.attempts) > 0:
		h.Log.Debug("another probe follows", "after", command, "why", why, "next", h.attempts[0].String())
	case got.reading.Confidence == 0:
		h.Log.Debug("no probe is left to try", "after", command, "why", why)
	}
}

// logCache tells what was done with a command's cache entry, and why.
func (t *tree) logCache(event, why string, n *node) {
	if t.Log.IsDebug() {
		command := strings.Join(slices.Concat([]string{t.Name()}, n.path), " ")
		t.Log.Debug(event, "program", command, "why", why, "entry", t.cache.file(n.path))
	}
}
