package discover

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// minWitnesses is how many long flags a program's help must list, to show that its file holds their names.
const minWitnesses = 5

// ofThisBuild returns a manual's options without the long flags that the installed program cannot have.
// That is known only of a program without subcommands that calls getopt_long, and whose file names every
// long flag of its help: any other may keep flags in a library or a helper.
func (q *Query) ofThisBuild(options []spec.Option) []spec.Option {
	if len(q.Path) > 0 || !q.mayUseTable(q.Found) {
		return options
	}
	image := q.image()
	if !bytes.Contains(image, []byte("getopt_long")) {
		return options
	}
	isMissing := func(name string) bool {
		return isLongName(name) && !bytes.Contains(image, []byte(strings.TrimPrefix(name[2:], "no-")))
	}
	witnesses := 0
	for _, option := range q.Found.Options {
		name := passedName(&option)
		if isMissing(name) {
			return options
		}
		if isLongName(name) {
			witnesses++
		}
	}
	if witnesses < minWitnesses {
		return options
	}
	listed := byName(q.Found.Options)
	var kept []spec.Option
	for _, option := range options {
		names := slices.DeleteFunc(slices.Clone(option.Names), func(name string) bool {
			return listed[name] == nil && isMissing(name)
		})
		// A letter goes with its long name, unless the help has it.
		isVouchedFor := func(name string) bool { return isLongName(name) || listed[name] != nil }
		if len(names) == len(option.Names) || slices.ContainsFunc(names, isVouchedFor) {
			option.Names = names
			kept = append(kept, option)
		}
	}
	return kept
}
