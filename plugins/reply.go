package plugins

import (
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

const (
	// maxCommands bounds the subcommands of one program, at all levels together.
	maxCommands = 50_000
	// maxInherited bounds the options of the commands above a subcommand, which its tool holds again.
	maxInherited = 10_000
)

var (
	// MaxModel bounds the JSON that describes one program: a file, or all the replies that a Session keeps.
	MaxModel = textfile.Size{Bytes: 64 << 20, Objects: 400_000, Values: 3_000_000}
	maxReply = textfile.Size{Bytes: 16 << 20, Objects: 110_000, Values: 800_000}
)

// ModelJSON reads what encoding/json reads. Unlike that, it stops at the first value of a wrong
// type, so that only objects become structs.
var ModelJSON = jsonv2.JoinOptions(
	jsonv2.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

// CheckModel is Check for the whole tree of a program.
func CheckModel(command *spec.Command) error {
	if countSubcommands(command) > maxCommands {
		return fmt.Errorf("more than the limit of %d subcommands in all", maxCommands)
	}
	if err := checkInherited(command, 0); err != nil {
		return err
	}
	return command.Check()
}

// checkInherited takes the number of options above command.
func checkInherited(command *spec.Command, above int) error {
	above += len(command.Options)
	if len(command.Subcommands) > 0 && above > maxInherited {
		return fmt.Errorf("more than the limit of %d options above a subcommand", maxInherited)
	}
	for i := range command.Subcommands {
		if err := checkInherited(&command.Subcommands[i], above); err != nil {
			return err
		}
	}
	return nil
}

func countSubcommands(command *spec.Command) int {
	count := len(command.Subcommands)
	for i := range command.Subcommands {
		count += countSubcommands(&command.Subcommands[i])
	}
	return count
}

// decodeReply returns a reply that has been checked, and its size.
func decodeReply(data []byte) (sdk.Reply, textfile.Size, error) {
	var reply sdk.Reply
	size := textfile.MeasureJSON(data)
	if err := size.Within(maxReply); err != nil {
		return reply, size, fmt.Errorf("its reply holds %w", err)
	}
	if err := jsonv2.Unmarshal(data, &reply, ModelJSON); err != nil {
		return reply, size, fmt.Errorf("its reply does not fit the protocol: %w", err)
	}
	switch {
	case reply.ABI != sdk.ABI:
		return reply, size, fmt.Errorf("its reply has abi %d, and this cli2mcp speaks %d", reply.ABI, sdk.ABI)
	case reply.Confidence < 0 || reply.Confidence > 1:
		return reply, size, fmt.Errorf("its confidence is %v, not between 0 and 1", reply.Confidence)
	}
	if err := CheckModel(&reply.Command); err != nil && reply.Confidence > 0 {
		return reply, size, fmt.Errorf("its command is not valid: %w", err)
	}
	return reply, size, nil
}
