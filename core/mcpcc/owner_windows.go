package mcpcc

import "io/fs"

// isOwn is false, since a file's status does not name its owner here. Every server is then a copy.
func isOwn(fs.FileInfo) bool { return false }
