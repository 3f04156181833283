package clients

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Machine is what decides where a client keeps its settings.
type Machine struct {
	// OS is a value of runtime.GOOS.
	OS     string
	Home   string
	Getenv func(string) string
}

// UserFiles returns the client's files that exist, the likeliest first, or else the one to create.
func (c Client) UserFiles(m Machine) ([]string, error) {
	if m.Home == "" {
		return nil, errors.New("there is no home directory to look in: name the settings with --file")
	}
	candidates := c.userFiles(m)
	found := slices.DeleteFunc(slices.Clone(candidates), func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
	if len(found) == 0 {
		return candidates[:1], nil
	}
	// Continue would pass over its old config.json once a config.yaml exists.
	if filepath.Ext(found[0]) != filepath.Ext(candidates[0]) {
		return nil, fmt.Errorf("%s is in an old format: migrate it to %s first, or use --project", found[0],
			filepath.Base(candidates[0]))
	}
	return found, nil
}

// AllUserFiles returns each place where some client looks for its user's servers.
func AllUserFiles(m Machine) (files []string) {
	for _, client := range all {
		files = append(files, client.userFiles(m)...)
	}
	return slices.DeleteFunc(files, func(path string) bool { return !filepath.IsAbs(path) })
}

// ProjectFile returns the file that the client reads for the project in dir.
func (c Client) ProjectFile(dir string) (string, error) {
	if c.projectFile == "" {
		return "", fmt.Errorf("%s has no servers for one project: leave out --project", c.Name)
	}
	path := filepath.Join(dir, c.projectFile)
	if leadsOutOf(dir, c.projectFile) {
		return "", fmt.Errorf("%s leads out of the project through a link: if you made that, name it with --file", path)
	}
	return path, nil
}

// leadsOutOf reports whether a link takes a relative path out of dir. A call or a clone may have left one.
func leadsOutOf(dir, path string) bool {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	for ; path != "."; path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(filepath.Join(root, path)); err == nil {
			relative, err := filepath.Rel(root, target)
			return err != nil || !filepath.IsLocal(relative)
		}
	}
	return false
}

func (m Machine) home(path string) string { return filepath.Join(m.Home, path) }

// under returns a path in the folder that a variable names, or else in a folder of the home.
func (m Machine) under(variable, fallback, path string) string {
	return filepath.Join(cmp.Or(m.Getenv(variable), m.home(fallback)), path)
}

// appData is where this system's desktop programs keep settings.
func (m Machine) appData(path string) string {
	switch m.OS {
	case "darwin":
		return m.home("Library/Application Support/" + path)
	case "windows":
		return m.under("APPDATA", "AppData/Roaming", path)
	}
	return m.under("XDG_CONFIG_HOME", ".config", path)
}

// dotConfig is appData for a program that uses ~/.config on macOS too.
func (m Machine) dotConfig(path string) string {
	if m.OS == "darwin" {
		return m.home(".config/" + path)
	}
	return m.appData(path)
}

func (m Machine) claudeDesktop() []string {
	const file = "Claude/claude_desktop_config.json"
	if m.OS == "windows" { // the packaged app has a private copy of APPDATA
		const packaged = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/"
		return []string{m.appData(file), m.under("LOCALAPPDATA", "AppData/Local", packaged+file)}
	}
	return []string{m.appData(file)}
}

func (m Machine) claudeCode() []string {
	return []string{m.under("CLAUDE_CONFIG_DIR", "", ".claude.json")}
}

func (m Machine) cursor() []string { return []string{m.home(".cursor/mcp.json")} }

func (m Machine) vscode() []string { return []string{m.vscodeUser("mcp.json")} }

// vscodeUser returns a path in VS Code's folder for the user.
func (m Machine) vscodeUser(path string) string {
	if portable := m.Getenv("VSCODE_PORTABLE"); portable != "" {
		return filepath.Join(portable, "user-data/User", path)
	}
	return filepath.Join(cmp.Or(m.Getenv("VSCODE_APPDATA"), m.appData("")), "Code/User", path)
}

func (m Machine) gemini() []string {
	return []string{m.under("GEMINI_CLI_HOME", "", ".gemini/settings.json")}
}

func (m Machine) windsurf() []string {
	return []string{m.home(".codeium/windsurf/mcp_config.json"), m.dotConfig("devin/mcp_config.json")}
}

func (m Machine) cline() []string {
	const file = "settings/cline_mcp_settings.json"
	if path := m.Getenv("CLINE_MCP_SETTINGS_PATH"); path != "" {
		return []string{path}
	}
	if data := m.Getenv("CLINE_DATA_DIR"); data != "" {
		return []string{filepath.Join(data, file)}
	}
	if dir := m.Getenv("CLINE_DIR"); dir != "" {
		return []string{filepath.Join(dir, "data", file)}
	}
	return []string{m.home(".cline/data/" + file), m.vscodeUser("globalStorage/saoudrizwan.claude-dev/" + file)}
}

func (m Machine) continueDev() []string {
	dir := m.under("CONTINUE_GLOBAL_DIR", ".continue", "")
	return []string{filepath.Join(dir, "config.yaml"), filepath.Join(dir, "config.json")}
}

func (m Machine) zed() []string {
	if m.OS == "windows" {
		return []string{m.appData("Zed/settings.json")}
	}
	return []string{m.dotConfig("zed/settings.json")}
}

func (m Machine) codex() []string { return []string{m.under("CODEX_HOME", ".codex", "config.toml")} }
