package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// ParserFormat returns the format that the named library function parses, or "".
func ParserFormat(function string) string {
	switch strings.TrimPrefix(function, "rpl_") { // gnulib's prefix for its replacements
	case "getopt", "__posix_getopt", "pj_getopt":
		return FormatGetopt
	case "getopt_long", "getopt_long_only", "pj_getopt_long":
		return FormatGetoptLong
	case "argp_parse":
		return FormatArgp
	}
	return ""
}

// Rank says how surely a parser reads the program's own command line.
type Rank int

// The ranks, least sure first.
const (
	// Foreign: it is given the tail of argv, as a subcommand is, or main never calls it.
	Foreign Rank = iota
	// Unknown: where its argv comes from cannot be told.
	Unknown
	// Forwarded: main hands it argv unchanged.
	Forwarded
	// InMain: main itself makes the call, with argv unchanged.
	InMain
)

// Candidate is one call of a parser.
type Candidate struct {
	Reply sdk.Reply
	Rank  Rank
}

// Choose returns main's parser: the one of the best rank, provided that it has no rival there.
func Choose(candidates []Candidate) sdk.Reply {
	best := Foreign
	for _, c := range candidates {
		best = max(best, c.Rank)
	}
	if best == Foreign {
		return sdk.Reply{}
	}
	chosen := candidates[slices.IndexFunc(candidates, func(c Candidate) bool { return c.Rank == best })].Reply
	names := longNames(chosen)
	var rivals []sdk.Reply
	for _, c := range candidates {
		// The same table with other letters may belong to another mode of the program.
		eligible := c.Rank == best || c.Rank > Foreign && names != nil && slices.Equal(names, longNames(c.Reply))
		if eligible && isFuller(c.Reply, chosen) {
			chosen = c.Reply
		}
		// Without proof for any of them, even a subcommand's parser is a reason for doubt.
		if eligible || best == Unknown {
			rivals = append(rivals, c.Reply)
		}
	}
	if len(chosen.Command.Options) == 0 || hasRival(chosen, rivals) {
		return sdk.Reply{}
	}
	return chosen
}

// hasRival reports whether one of the others may be the program's real parser.
// A first pass over some of the same options, say for --config, is no rival. A smaller table
// that answers --help is: it belongs to another mode of the program.
func hasRival(chosen sdk.Reply, others []sdk.Reply) bool {
	accepted := map[string]spec.Arity{}
	for _, option := range chosen.Command.Options {
		for _, name := range option.Names {
			accepted[name] = option.Value
		}
	}
	for _, rival := range others {
		smaller := len(rival.Command.Options) < len(chosen.Command.Options) && rival.Confidence >= chosen.Confidence
		for _, option := range rival.Command.Options {
			name := option.Names[len(option.Names)-1]
			if accepted[name] != option.Value || smaller && name == "--help" {
				return true
			}
		}
	}
	return false
}

// isFuller reports whether a has more options than b, or as many with more confidence.
func isFuller(a, b sdk.Reply) bool {
	byOptions := cmp.Compare(len(a.Command.Options), len(b.Command.Options))
	return cmp.Or(byOptions, cmp.Compare(a.Confidence, b.Confidence)) > 0
}

func longNames(reply sdk.Reply) (names []string) {
	for _, option := range reply.Command.Options {
		if name := option.Names[len(option.Names)-1]; strings.HasPrefix(name, "--") {
			names = append(names, name)
		}
	}
	return names
}
