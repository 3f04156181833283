package config

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// pathOptions are the options whose whole value is a path.
var pathOptions = []string{"config", "cwd", "cwd-root", "spec", "plugins-dir", "audit-log", "token-file", "tls-cert", "tls-key"}

// Anchor returns an option's value with any relative path in it taken to start at dir.
func Anchor(option, value, dir string) string {
	if rule, err := sandbox.ParseRule(value); option == "sandbox" && err == nil && rule.Path != "" {
		rule.Path = anchor(rule.Path, dir)
		return rule.String()
	}
	if slices.Contains(pathOptions, option) {
		return anchor(value, dir)
	}
	return value
}

func anchor(path, dir string) string {
	if path == "" || path == "~" || strings.HasPrefix(path, "~/") {
		return path
	}
	return paths.From(dir, path)
}
