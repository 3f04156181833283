package discover

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// A file's table need not be that of the command at hand: one file may be several programs, or parse
// its subcommands' flags too. What follows decides how much of a table is believed.

// provenTable is the confidence from which a table is known to be whole, and main's.
const provenTable = 0.8

// mayUseTable reports whether a table could be this command's, and be checked against what else is known.
func (p Program) mayUseTable(known spec.Command) bool {
	isWholeProgram := len(p.FixedArgs) == 0 && len(p.helpCommands) == 0 && len(known.Subcommands) == 0
	return isWholeProgram && len(known.Options) > 0
}

// tableFindings returns what a table may change of a command. It adds no spelling to a known flag, so a
// key stays as it was first listed, and no hidden spelling of a flag passes a policy as another flag.
func (p Program) tableFindings(table *record, known spec.Command) []Finding {
	if table.Confidence < provenTable || !p.mayUseTable(known) {
		return nil
	}
	rows := byName(table.Command.Options)
	if !agrees(rows, known.Options) {
		return nil
	}
	listed := byName(known.Options)
	addsFlags := sync.OnceValue(func() bool { return !hasOtherNames(p.Probes.Path) }) // which reads a whole folder
	finding := Finding{Kind: FromTable, Origin: p.tableOrigin()}
	for _, row := range table.Command.Options {
		isListed := slices.ContainsFunc(row.Names, func(name string) bool { return listed[name] != nil })
		first := passedName(&row)
		row.Names = slices.DeleteFunc(slices.Clone(row.Names), func(name string) bool {
			if isListed {
				// Only the spelling that a call passes settles the value: -F may take none where --classify does.
				return listed[name] == nil || name != passedName(listed[name])
			}
			return name != first
		})
		if len(row.Names) > 0 && (isListed || isOffered(first, listed) && addsFlags()) {
			finding.Command.Options = append(finding.Command.Options, row)
		}
	}
	return []Finding{finding}
}

// refutedByTable returns the long flags that only a manual gives, and that the program would refuse: no row
// of its table starts so, and its file does not hold the flag, as it would to compare an argument with it.
func (p Program) refutedByTable(page, table *record) []string {
	rows := byName(table.Command.Options)
	if table.Confidence < provenTable || !agrees(rows, page.Command.Options) {
		return nil
	}
	mayBeRead := func(fact string) bool {
		for name, row := range rows {
			if strings.HasPrefix(name, fact) || row.Negation == fact {
				return true
			}
		}
		return !isLongName(fact)
	}
	var suspects []string
	for _, manual := range page.Doubts.Manuals {
		suspects = append(suspects, slices.DeleteFunc(slices.Clone(page.Origins[manual]), mayBeRead)...)
	}
	if len(suspects) == 0 {
		return nil
	}
	image := p.image()
	return slices.DeleteFunc(suspects, func(name string) bool {
		return image == nil || bytes.Contains(image, []byte(name))
	})
}

func byName(options []spec.Option) map[string]*spec.Option {
	named := map[string]*spec.Option{}
	for i := range options {
		for _, name := range options[i].Names {
			named[name] = &options[i]
		}
	}
	return named
}

// agrees reports whether a table has at least four in five of the known flags. --help and --version are in
// any table or none, and so show nothing.
func agrees(rows map[string]*spec.Option, known []spec.Option) bool {
	var compared, found int
	for _, option := range known {
		if slices.Contains(option.Names, "--help") || slices.Contains(option.Names, "--version") {
			continue
		}
		compared++
		if rows[passedName(&option)] != nil {
			found++
		}
	}
	return found > 0 && 5*found >= 4*compared
}

// passedName is an option's first long name, or else its first.
func passedName(option *spec.Option) string {
	return option.Names[max(0, slices.IndexFunc(option.Names, isLongName))]
}

func isLongName(name string) bool { return strings.HasPrefix(name, "--") }

// isOffered reports whether a flag that no page lists is meant to be typed. A lone letter is often left in a
// table after its code has gone, and a third dash marks what is for the program's own tests.
func isOffered(name string, listed map[string]*spec.Option) bool {
	return isLongName(name) && !strings.HasPrefix(name, "---") && listed[name[1:]] == nil
}

// hasOtherNames reports whether the program's file goes by another name in its folder, or in that of a link to it.
func hasOtherNames(path string) bool {
	file, err := os.Stat(path)
	if err != nil {
		return true
	}
	for _, dir := range slices.Compact([]string{paths.Resolve(filepath.Dir(path)), filepath.Dir(paths.Resolve(path))}) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			other, err := os.Stat(filepath.Join(dir, entry.Name()))
			if err == nil && entry.Name() != filepath.Base(path) && os.SameFile(file, other) {
				return true
			}
		}
	}
	return false
}
