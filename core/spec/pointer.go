package spec

import (
	"slices"
	"strings"
)

// Pointer is a page's reference to another page, which lists more of the same command.
type Pointer struct {
	// Args are all the arguments after the program's name: "help", "testflag".
	Args  []string `json:"args"`
	Lists Listing  `json:"lists"`
}

// Listing says what a page lists.
type Listing string

// The listings.
const (
	FlagListing    Listing = "flags"
	CommandListing Listing = "commands"
)

// MaxPointers is the most pointers that one page may give.
const MaxPointers = 4

// Equal reports whether two pointers run the same command.
func (p Pointer) Equal(other Pointer) bool { return slices.Equal(p.Args, other.Args) }

// AsksForHelp reports whether the pointer has one of the few forms that only ask for a page.
// No other is ever run, whatever a page says.
func (p Pointer) AsksForHelp() bool {
	if len(p.Args) == 0 || p.Lists != FlagListing && p.Lists != CommandListing {
		return false
	}
	rest := p.Args[1:]
	switch p.Args[0] {
	case "help", "--help", "-h":
		return len(rest) == 1 && (isTopic(rest[0]) || rest[0] == "-a" || rest[0] == "--all")
	case "options", "commands", "--list", "--commands", "--list-commands", "--help-commands":
		return len(rest) == 0
	case "__complete":
		// The subcommands so far, and an empty word to complete.
		last := len(rest) - 1
		isOther := func(word string) bool { return !isTopic(word) }
		return last >= 0 && last <= MaxDepth && rest[last] == "" && !slices.ContainsFunc(rest[:last], isOther)
	}
	return p.Sibling() != ""
}

// Sibling returns SUB if the pointer is `SUB --help`, and else "".
func (p Pointer) Sibling() string {
	if len(p.Args) == 2 && isTopic(p.Args[0]) && slices.Contains([]string{"--help", "-help", "-h"}, p.Args[1]) {
		return p.Args[0]
	}
	return ""
}

func isTopic(word string) bool {
	return IsSubcommandName(word) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
