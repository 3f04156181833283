package gate

// settingsNames are what an MCP client, an editor or a shell hook runs when it is pointed at a folder.
var settingsNames = []string{
	".aider.conf.yml",
	".amazonq/mcp.json",
	".claude.json",
	".claude/agents", ".claude/commands", ".claude/hooks", ".claude/skills",
	".claude/settings.json", ".claude/settings.local.json",
	".clinerules/hooks",
	".codex/config.toml", ".codex/hooks.json",
	".continue/mcpServers",
	".crush.json", "crush.json",
	".cursor/hooks", ".cursor/hooks.json", ".cursor/mcp.json",
	".devcontainer.json", ".devcontainer/devcontainer.json",
	".envrc",
	".exrc", ".nvim.lua",
	".factory/mcp.json", ".factory/settings.json",
	".gemini/settings.json",
	".github/hooks",
	".helix/config.toml", ".helix/languages.toml",
	".husky",
	".junie/mcp/mcp.json",
	".kilocode/mcp.json",
	".kiro/hooks", ".kiro/settings/mcp.json",
	".mcp.json",
	".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools",
	".opencode/opencode.json", "opencode.json", "opencode.jsonc",
	".qwen/settings.json",
	".roo/mcp.json",
	".vscode/launch.json", ".vscode/mcp.json", ".vscode/settings.json", ".vscode/tasks.json",
	".windsurf/hooks.json",
	".zed/debug.json", ".zed/settings.json", ".zed/tasks.json",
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
