package config

import (
	"fmt"
	"strings"
)

const referenceHead = `# Options

<!-- Made from core/config/table.go by: go test ./core/config -update -->

Give an option as a flag, or as a key in a [config file](config.md):

    cli2mcp --max-output 1MB --sandbox ro:/data rg
    servers: [{command: rg, max_output: 1MB, sandbox: ro:/data}]

A TIME is milliseconds, or a time such as 90s or 5m. A SIZE is bytes, or a size such as 64KB or 2GiB.
A repeatable option takes a list in a file. Each command's help lists the options that it takes, and any of its own.
`

// Reference returns the page that lists every option, in Markdown.
func Reference() string {
	var page strings.Builder
	page.WriteString(referenceHead)
	topic := ""
	for _, option := range new(Settings).table() {
		if option.Topic != topic {
			topic = option.Topic
			fmt.Fprintf(&page, "\n## %s\n\n| Flag | Meaning | Default | Key in a file |\n|---|---|---|---|\n", topic)
		}
		flag := strings.TrimSpace("--" + option.Name + " " + option.Argument)
		meaning := option.Help + "."
		if option.value.repeatable {
			meaning += " Repeatable."
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", flag, meaning, option.defaultText(), option.keyAndPlace())
	}
	return page.String()
}

func (o *Option) keyAndPlace() string {
	switch o.place {
	case inEntry:
		return "`" + o.key() + "`, in an entry"
	case atTop:
		return "`" + o.key() + "`, at the top"
	}
	return "None"
}
