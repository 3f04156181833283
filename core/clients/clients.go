// Package clients writes a server's entry in the settings of MCP clients.
//
// An edit changes only that entry: the rest of the file keeps its text, comments included. It is read
// back before it is saved, the old file is backed up, and after an error the file is as it was.
package clients

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// Client is a program that starts MCP servers.
type Client struct {
	Name string

	format format
	// section is the top-level key that holds the servers.
	section string
	// typed is whether an entry names its transport.
	typed bool
	// reference is how a value in "env" stands for one of the client's own variables, which %s names.
	reference string
	// forwardKey is the key that lists variables to pass on, in a client that has no references.
	forwardKey string
	// userFiles holds the documented file, then those that some builds read instead.
	userFiles   func(Machine) []string
	projectFile string
}

var all = []Client{
	{
		Name:      "claude-desktop",
		format:    jsonFormat{},
		section:   "mcpServers",
		userFiles: Machine.claudeDesktop,
	},
	{
		Name:        "claude-code",
		format:      jsonFormat{},
		section:     "mcpServers",
		typed:       true,
		reference:   "${%s}",
		userFiles:   Machine.claudeCode,
		projectFile: ".mcp.json",
	},
	{
		Name:        "cursor",
		format:      jsonFormat{},
		section:     "mcpServers",
		typed:       true,
		reference:   "${env:%s}",
		userFiles:   Machine.cursor,
		projectFile: ".cursor/mcp.json",
	},
	{
		Name:        "vscode",
		format:      jsonFormat{},
		section:     "servers",
		typed:       true,
		reference:   "${env:%s}",
		userFiles:   Machine.vscode,
		projectFile: ".vscode/mcp.json",
	},
	{
		Name:        "gemini",
		format:      jsonFormat{},
		section:     "mcpServers",
		reference:   "${%s}",
		userFiles:   Machine.gemini,
		projectFile: ".gemini/settings.json",
	},
	{
		Name:      "windsurf",
		format:    jsonFormat{},
		section:   "mcpServers",
		reference: "${env:%s}",
		userFiles: Machine.windsurf,
	},
	{
		Name:      "cline",
		format:    jsonFormat{},
		section:   "mcpServers",
		reference: "${env:%s}",
		userFiles: Machine.cline,
	},
	{
		Name:        "continue",
		format:      yamlFormat{},
		section:     "mcpServers",
		reference:   "${{ secrets.%s }}",
		userFiles:   Machine.continueDev,
		projectFile: ".continue/mcpServers/cli2mcp.yaml",
	},
	{
		Name:        "zed",
		format:      jsonFormat{},
		section:     "context_servers",
		userFiles:   Machine.zed,
		projectFile: ".zed/settings.json",
	},
	{
		Name:        "codex",
		format:      tomlFormat{},
		section:     "mcp_servers",
		forwardKey:  "env_vars",
		userFiles:   Machine.codex,
		projectFile: ".codex/config.toml",
	},
}

// Names lists the clients.
func Names() []string {
	names := make([]string, len(all))
	for i, client := range all {
		names[i] = client.Name
	}
	return names
}

// Find takes a client's name in any case, and as its makers write it: "VS Code", "Gemini CLI".
func Find(name string) (Client, error) {
	fold := func(content string) string {
		return strings.TrimSuffix(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(content)), "cli")
	}
	if i := slices.IndexFunc(all, func(c Client) bool { return fold(c.Name) == fold(name) }); i >= 0 {
		return all[i], nil
	}
	return Client{}, fmt.Errorf("unknown client %q; the nearest is %s. The clients are %s",
		name, text.Nearest(name, Names()), strings.Join(Names(), ", "))
}

// Forwards reports whether an entry can ask for a variable by its name alone.
func (c Client) Forwards() bool { return c.reference != "" || c.forwardKey != "" }
