package frontend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/config"
)

// ownTopic heads the flags that are not from config's table.
const ownTopic = "Options"

// FlagHelp is what the help and the manual say of a flag.
type FlagHelp struct {
	Topic, Name, Argument, Description string
}

// DescribeFlags returns the command's own flags, and then the table's, topic by topic.
func DescribeFlags(flags *pflag.FlagSet) []FlagHelp {
	var own, shared []FlagHelp
	flags.VisitAll(func(flag *pflag.Flag) {
		if option := config.OptionOf(flag); option != nil {
			shared = append(shared, FlagHelp{option.Topic, option.Name, option.Argument, option.Description()})
			return
		}
		argument, description := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			argument = ""
		}
		own = append(own, FlagHelp{ownTopic, flag.Name, argument, description})
	})
	return slices.Concat(own, shared)
}

func (c Command) help(command *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%s.\n\nExamples:\n  %s\n", c.Summary, strings.Join(c.Examples, "\n  "))
	fmt.Fprintf(&page, "\nUsage:\n  %s\n", strings.TrimSpace(command.CommandPath()+" "+c.Synopsis))
	page.WriteString(c.MoreHelp)
	topic := ""
	for _, flag := range DescribeFlags(command.Flags()) {
		if flag.Topic != topic {
			topic = flag.Topic
			fmt.Fprintf(&page, "\n%s:\n", topic)
		}
		spelling := "--" + flag.Name + " " + flag.Argument
		if letter := command.Flags().Lookup(flag.Name).Shorthand; letter != "" {
			spelling = "-" + letter + ", " + spelling
		}
		fmt.Fprintf(&page, "  %-22s  %s\n", spelling, flag.Description)
	}
	return page.String()
}
