package extract

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// proven is the confidence from which a table needs no second opinion from the sources.
const proven = 0.8

// Report is told what went wrong without stopping the work.
type Report struct {
	// Warn gets what the user should see, and Note what only explains a result.
	Warn, Note func(string)
}

// Extractor reads one program. It holds running plugins, so it must be closed.
type Extractor struct {
	ctx      context.Context
	session  *plugins.Session
	closing  sync.Once
	cacheDir string
	report   Report
	own      []plugins.Plugin
	// anyFailed keeps readings that a plugin had no part in out of the cache.
	anyFailed bool
}

// Start loads the user's plugins and the built-in one in the background.
func Start(ctx context.Context, own []plugins.Plugin, cacheDir string, report Report) *Extractor {
	e := &Extractor{ctx: ctx, cacheDir: cacheDir, report: report, own: own}
	e.session = plugins.Start(ctx, append(slices.Clip(own), plugins.BuiltinTables.Compiled(cacheDir)), e.pluginFailed)
	return e
}

func (e *Extractor) pluginFailed(plugin plugins.Plugin, err error) {
	e.anyFailed = true
	e.own = slices.DeleteFunc(slices.Clone(e.own), func(other plugins.Plugin) bool { return other == plugin })
	e.report.Warn(fmt.Sprintf("the plugin %s is passed over: %v", plugin.Name, err))
}

// Close ends the plugins' processes.
func (e *Extractor) Close() { e.closing.Do(e.session.Close) }

// Table is a program's options.
type Table struct {
	plugins.Reading
	// Authored is set where the descriptions are the table's own, and not from the help.
	Authored bool
	// OnlyHelp is set where the program has no table that could be read.
	OnlyHelp bool
}

// Read returns the best reading of a program's options. binary is nil for a program that is not
// ELF. build is nil where only the table is wanted: neither sources nor help then stand in for it.
func (e *Extractor) Read(name string, binary *Binary, build *Build) Table {
	var best plugins.Reading
	var image []byte
	if binary != nil {
		var err error
		image, err = binary.image()
		if err != nil {
			image = nil
			e.report.Warn("no tables are read from the program: " + err.Error())
		} else {
			best = e.cached(binary.Path, sdk.Request{Kind: sdk.ELF, Name: name, Data: image}, e.parse)
		}
	}
	if best.Confidence < proven && build != nil {
		var other plugins.Reading
		if image == nil {
			other = e.readSources(name, nil, build)
		} else { // an unchanged program has unchanged options, so its image stands for its sources
			request := sdk.Request{Kind: sdk.CSource, Name: name, Data: image}
			other = e.cached(binary.Path, request, func(sdk.Request) plugins.Reading {
				return e.readSources(name, image, build)
			})
		}
		if other.Confidence > best.Confidence {
			best = other
		}
	}
	go e.Close() // the hosts take some milliseconds to end
	table := Table{Reading: best, Authored: countDescribed(best.Command) > 0, OnlyHelp: best.Confidence == 0}
	if binary == nil || !binary.isNative() || table.OnlyHelp && build == nil {
		return table
	}
	page := e.readHelp(name, binary.Path, helpFlags(best.Reply, image))
	if page.Command.OperandsFirst && table.OnlyHelp {
		e.report.Note("the help puts operands before flags, which a bundle cannot, so there is no typed tool")
		return table
	}
	table.Reading = merge(best, page)
	return table
}

func (e *Extractor) parse(request sdk.Request) plugins.Reading {
	return e.session.Parse([]sdk.Request{request})[0]
}

// readSources returns the best of the sources' tables. image is nil if the program could not be read.
func (e *Extractor) readSources(name string, image []byte, build *Build) (best plugins.Reading) {
	units := build.linkedUnits()
	linked := len(units)
	// An archive also holds what the linker left out, so its tables must show in the program.
	if bytes.Contains(image, []byte("getopt")) || bytes.Contains(image, []byte("argp")) {
		units = append(units, build.archivedUnits()...)
	}
	requests := make([]sdk.Request, len(units))
	for i, text := range build.preprocessAll(e.ctx, units, e.report) {
		requests[i] = sdk.Request{Kind: sdk.CSource, Name: name, Input: text}
	}
	var tied, tiedWithMain []plugins.Reading
	for i, reading := range e.session.Parse(requests) {
		if reading.Confidence == 0 || reading.Confidence < best.Confidence {
			continue
		}
		if i >= linked && !showsIn(image, reading.Command) {
			e.report.Note("the table in " + units[i].Path + " is not part of the program")
			continue
		}
		if reading.Confidence > best.Confidence {
			tied = nil
			tiedWithMain = nil
			best = reading
		}
		tied = append(tied, reading)
		if definesMain().MatchString(requests[i].Input) {
			tiedWithMain = append(tiedWithMain, reading)
		}
	}
	// The others may belong to subcommands, and a wrong option is worse than a missing one.
	if len(tiedWithMain) == 1 {
		return tiedWithMain[0]
	}
	differs := func(other plugins.Reading) bool { return !reflect.DeepEqual(other.Command, best.Command) }
	if slices.ContainsFunc(tied, differs) {
		e.report.Note("several sources hold option tables, and none of them is main's")
		return plugins.Reading{}
	}
	return best
}

var definesMain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmain\s*\([^;{]*\)\s*\{`) })

// showsIn reports whether a command has long options, and all their names are strings in image.
func showsIn(image []byte, command spec.Command) (found bool) {
	for _, option := range command.Options {
		for _, name := range option.Names {
			if len(name) <= 2 || slices.Contains(commonOptions, name) { // these are in libc
				continue
			}
			found = bytes.Contains(image, []byte(strings.TrimLeft(name, "-")+"\x00"))
			if !found {
				return false
			}
		}
	}
	return found
}
