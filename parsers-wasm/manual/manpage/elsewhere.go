package manpage

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// A manual may describe flags that the program has only on another system, or under another name.

// isForOtherSystems reports whether a flag's description opens with a tag such as "[VMS]" or "(Windows only)".
func isForOtherSystems(option spec.Option) bool {
	description := option.Description
	end := strings.IndexAny(description, "])")
	if end < 0 || description[0] != '[' && description[0] != '(' {
		return false
	}
	label := strings.ToLower(description[1:end])
	if description[0] == '(' && !strings.Contains(label, "only") || containsAny(label, "unix", "linux", "not", "except") {
		return false
	}
	return containsAny(label,
		"vms", "vm/cms", "mvs", "msdos", "ms-dos", "os/2", "win32", "windows", "amiga", "atari", "tandem", "ebcdic")
}

// isAboutOtherSystems reports whether a section has a title such as "options for windows".
func isAboutOtherSystems(title string) bool {
	return containsAny(title, "for macos", "for mac os", "for windows", "macos only", "windows only") &&
		!containsAny(title, "unix", "linux")
}

// underOwnName returns a section without the subsections that open with "When invoked via a ... link".
func (d *document) underOwnName(s section) section {
	isOthers := func(i int) bool {
		if i+1 == len(s.blocks) || s.blocks[i+1].kind != prose {
			return false
		}
		condition, _, _ := strings.Cut(strings.ToLower(d.text(s.blocks[i+1], maxTitle)), ",")
		isAboutStart := strings.HasPrefix(condition, "when invoked ") || strings.HasPrefix(condition, "when called ")
		return isAboutStart && containsAny(condition, "symlink", " link", " the name ")
	}
	own := section{title: s.title, blocks: slices.Grow([]block(nil), len(s.blocks))}
	skips := false
	for i, b := range s.blocks {
		if b.kind == subheading {
			skips = isOthers(i)
		}
		if !skips {
			own.blocks = append(own.blocks, b)
		}
	}
	return own
}
