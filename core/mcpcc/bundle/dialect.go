package bundle

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// NameKey may stand for "name" in a call to a bundle's server.
const NameKey = "toolName"

// MethodAliases maps the further methods that a bundle's server accepts to the protocol's own.
var MethodAliases = map[string]string{"tools/listTools": "tools/list", "tools/callTool": "tools/call"}

// listedRawSuffix stands for RawSuffix in the list, since some clients refuse a name with a dot.
const listedRawSuffix = "_run_raw"

func listedName(written string) string {
	if base, isRaw := strings.CutSuffix(written, RawSuffix); isRaw {
		return argv.NameWithSuffix(base, listedRawSuffix)
	}
	return argv.Name(written)
}

// baseName starts the names of the output and task tools.
func (b *Bundle) baseName() string {
	return strings.TrimSuffix(listedName(b.Tools[0].Name), listedRawSuffix)
}

// withAliases lets each tool also be called by the name that the bundle spells. The bundle's own come first in tools.
func (b *Bundle) withAliases(tools []tool.Tool) []tool.Tool {
	for i, written := range b.Tools {
		if tools[i].Name != written.Name {
			alias := tools[i]
			alias.Name = written.Name
			alias.Unlisted = true
			tools = append(tools, alias)
		}
	}
	return tools
}
