package gate

import "slices"

// settingsNames are what an MCP client, an editor or a shell hook runs when it is pointed at a folder.
var settingsNames = []string{
	".amazonq/mcp.json",
	".claude.json",
	".claude/agents", ".claude/commands", ".claude/hooks", ".claude/skills",
	".claude/settings.json", ".claude/settings.local.json",
	".codex/config.toml", ".codex/hooks.json",
	".continue/mcpServers",
	".cursor/hooks.json", ".cursor/mcp.json",
	".devcontainer.json", ".devcontainer/devcontainer.json",
	".envrc",
	".gemini/settings.json",
	".husky",
	".kiro/settings/mcp.json",
	".mcp.json",
	".opencode/plugin", ".opencode/plugins", "opencode.json", "opencode.jsonc",
	".roo/mcp.json",
	".vscode/launch.json", ".vscode/mcp.json", ".vscode/settings.json", ".vscode/tasks.json",
	".windsurf/hooks.json",
	".zed/settings.json", ".zed/tasks.json",
}

// dependencyFolders hold other people's packages. Nobody opens an editor there, so the settings
// that a package ships run nothing.
var dependencyFolders = []string{
	"node_modules", "bower_components", ".pnpm-store", ".yarn",
	"site-packages", "dist-packages", ".venv", ".tox", ".pixi",
	"vendor", "third_party", "third-party", "deps", "_deps", "pods",
	".cache", ".cargo", ".gradle", ".m2", ".terraform",
}

// homeNames are run by the user's shells, session and git, and are relative to the home.
var homeNames = []string{
	".profile", ".bashrc", ".bashrc.d", ".bash_aliases", ".bash_login", ".bash_logout", ".bash_profile",
	".zshenv", ".zshrc", ".zlogin", ".zlogout", ".zprofile", ".cshrc", ".tcshrc", ".login", ".kshrc",
	".pam_environment", ".xinitrc", ".xprofile", ".xsession", ".xsessionrc",
	".gitconfig", ".ssh",
}

// configHomeNames are the same under XDG_CONFIG_HOME.
var configHomeNames = []string{"autostart", "cli2mcp", "direnv", "environment.d", "fish", "git/config", "systemd"}

// SettingsNames returns the paths, relative to a project, that clients and editors run.
func SettingsNames() []string { return slices.Clone(settingsNames) }
