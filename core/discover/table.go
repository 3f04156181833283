package discover

import (
	"bytes"
	"context"
	"debug/elf"
	"maps"
	"os"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// maxProgram is the size of the largest installed program whose option table is read.
const maxProgram = 16 << 20

// tableEntry is the place of the table in a program's cache. No subcommand can have that name.
var tableEntry = []string{"--table"}

// tableSigns are texts of which a program that calls getopt or argp holds at least one.
var tableSigns = []string{"getopt", "argp_parse", "option requires an argument"}

// optionTable is the getopt or argp table in the program's file. It answers only from the cache, since
// reading a table takes longer than a list or a call may wait: addTable does that afterwards.
func optionTable(_ context.Context, q *Query) []Finding {
	if len(q.Path) > 0 {
		return nil
	}
	table, _ := q.openCache().load(tableEntry)
	if table == nil {
		return nil
	}
	return q.tableFindings(table, q.Found)
}

// publishTable publishes the model again if the table adds to it.
func (t *tree) publishTable(publish func(Model)) {
	added := t.addTable()
	if model, ok := t.model(); ok && added {
		publish(model)
	}
}

// addTable corrects the program's own page from its option table, and reports whether that changed anything.
func (t *tree) addTable() (changed bool) {
	if t.ctx.Err() != nil {
		return false
	}
	t.read(t.root)
	t.mutex.Lock()
	page := *t.root.page
	t.mutex.Unlock()
	if !t.mayUseTable(page.Command) {
		return false
	}
	table := t.table()
	completed := t.complete(&page, table)
	refuted := t.refutedByTable(&page, table)
	if !completed && len(refuted) == 0 {
		return false
	}
	page.dropFlags(refuted)
	if !t.tookOld.Load() { // an old page must stay old, to be read again
		t.keep(t.root, &page)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.root.page = &page
	t.root.forget()
	return true
}

// complete merges a table into a page that lacks it, and reports whether that changed the page.
func (p Program) complete(page *record, table *record) bool {
	if _, merged := page.Origins[p.tableOrigin()]; merged {
		return false
	}
	merged := Merge(append(p.tableFindings(table, page.Command), findingOf(page.Command))...)
	facts := merged.Origins[p.tableOrigin()]
	if len(facts) == 0 {
		return false
	}
	page.Command = merged.Command
	origins := Origins{p.tableOrigin(): facts}
	maps.Copy(origins, page.Origins)
	page.Origins = origins
	return true
}

// dropFlags removes spellings from a page. What the page shared with its copies is not changed.
func (r *record) dropFlags(names []string) {
	isDropped := func(name string) bool { return slices.Contains(names, name) }
	var kept []spec.Option
	for _, option := range r.Command.Options {
		option.Names = slices.DeleteFunc(slices.Clone(option.Names), isDropped)
		if isDropped(option.Negation) {
			option.Negation = ""
		}
		if len(option.Names) > 0 {
			kept = append(kept, option)
		}
	}
	r.Command.Options = kept
	origins := Origins{}
	for origin, facts := range r.Origins {
		origins[origin] = slices.DeleteFunc(slices.Clone(facts), isDropped)
	}
	r.Origins = origins
}

func (p Program) tableOrigin() string { return "the option table in " + p.Probes.Path }

// table returns the program's table, which is empty if it has none. However old, a cached one is right.
func (t *tree) table() *record {
	if table, _ := t.cache.load(tableEntry); table != nil {
		return table
	}
	table := &record{Version: versionOf()}
	image := t.image()
	if image == nil {
		return table
	}
	parsers := slices.DeleteFunc(slices.Clone(t.Plugins), plugins.Plugin.IsBuiltin)
	if slices.ContainsFunc(tableSigns, func(sign string) bool { return bytes.Contains(image, []byte(sign)) }) {
		parsers = append(parsers, plugins.BuiltinTables.CompiledWhenItPays(t.CacheDir))
	}
	session := plugins.Start(t.ctx, parsers, func(plugin plugins.Plugin, cause error) {
		table.unsound = table.unsound || plugin.IsBuiltin()
		t.Log.Debug("a plugin could not read the program's file", "plugin", plugin.Name, "cause", cause)
	})
	defer session.Close()
	reading := session.Parse([]sdk.Request{{Kind: sdk.ELF, Name: t.Name(), Data: image}})[0]
	table.Command = reading.Command
	table.Confidence = reading.Confidence
	table.unsound = table.unsound || t.ctx.Err() != nil
	t.keep(&node{path: tableEntry}, table)
	return table
}

// image returns the program's file, or nil if that is not ELF or is too large.
func (p Program) image() []byte {
	magic, _ := paths.ReadHead(p.Probes.Path, int64(len(elf.ELFMAG)))
	info, err := os.Stat(p.Probes.Path)
	if err != nil || string(magic) != elf.ELFMAG {
		return nil
	}
	if info.Size() > maxProgram {
		p.Log.Debug("no option table is read from a program above the limit", "program", p.Name(), "MiB", maxProgram>>20)
		return nil
	}
	image, _ := paths.ReadHead(p.Probes.Path, maxProgram)
	return image
}
