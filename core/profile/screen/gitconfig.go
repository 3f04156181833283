package screen

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox/gate/gitconfig"
)

// GitConfig screens a file in git's syntax, where a value may span lines and a section may be a URL.
func (s Screen) GitConfig(content string) string {
	entries, err := gitconfig.Parse([]byte(content))
	if err != nil {
		return s.Lines(content)
	}
	var kept []gitconfig.Entry
	for _, entry := range entries {
		key := entry.Key
		if entry.Section == "alias" { // its name says nothing of its value
			key = ""
		}
		value, isSafe := s.Setting(key, entry.Value)
		entry.Value = value
		entry.Subsection = withoutLogins(entry.Subsection)
		if isSafe && !s.holdsSecret(entry.Subsection, true) {
			kept = append(kept, entry)
		}
	}
	if slices.Equal(kept, entries) && !s.hasSecretComment(content) {
		return content
	}
	return gitconfig.Format(kept)
}

func (s Screen) hasSecretComment(content string) bool {
	for line := range strings.Lines(content) {
		at := strings.IndexAny(line, "#;")
		if at >= 0 && s.Lines(line[at:]) != line[at:] {
			return true
		}
	}
	return false
}
