package config

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// PrivateFiles lists, by absolute path, the files of a server that no call may read or change.
func (s Server) PrivateFiles() (files []string) {
	for _, path := range append([]string{s.AuditLog, s.HTTP.TokenFile, s.HTTP.KeyFile}, s.Queue.Credentials...) {
		if absolute, err := paths.Absolute(path); path != "" && err == nil { // opening it will say what is wrong
			files = append(files, absolute)
		}
	}
	return files
}

// PrivateFiles lists those of the file's server, and the file itself if it holds the queue's login. They are private
// under `call` and `check` too, which open none of them but run the same entries.
func (f *File) PrivateFiles() []string {
	files := f.Server.PrivateFiles()
	if strings.Contains(f.Server.Queue.URL, "@") {
		files = append(files, f.Path)
	}
	return files
}
