package discover

import (
	"cmp"
	"time"
)

// What --log-level debug tells of probes and the cache. Each function returns before it builds
// anything if that level is off.

// logProbe tells what a probe gave, and why the node's next attempt follows, if it has one.
func (w *walker) logProbe(n *node, got probe, whyAnother string) {
	if !w.Log.IsDebug() || !got.ended {
		return
	}
	command := got.command.String()
	w.Log.Debug("a help probe ended", "command", command, "exit", got.page.exitCode,
		"bytes", len(got.page.text), "time", got.page.took.Round(10*time.Microsecond))
	if reading := got.reading; reading.Confidence > 0 {
		w.Log.Debug("a plugin read the page", "command", command, "plugin", reading.Plugin, "format", reading.Format,
			"confidence", reading.Confidence,
			"flags", len(reading.Command.Options), "subcommands", len(reading.Command.Subcommands))
	}
	why := cmp.Or(got.unread, whyAnother)
	switch {
	case len(n.attempts) > 0:
		w.Log.Debug("another probe follows", "after", command, "why", why, "next", n.attempts[0].String())
	case got.reading.Confidence == 0:
		w.Log.Debug("no probe is left to try", "after", command, "why", why)
	}
}

// logCache tells what was done with the program's cache entry, and why.
func (p Program) logCache(event, why string, entry cacheEntry) {
	if p.Log.IsDebug() {
		p.Log.Debug(event, "program", p.Name(), "why", why, "entry", entry.path)
	}
}
