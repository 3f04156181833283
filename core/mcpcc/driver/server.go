package driver

import (
	"io"
	"os"
	"strings"
)

// The ends of the names of a bundle and of its server.
const (
	BundleSuffix = ".mcp.json"
	ServerSuffix = ".mcp-server"
)

// A server whose name does not lead to its bundle ends in a NUL, the bundle's relative path, and trailerMark.
const (
	trailerMark = "\x00mcpcc server"
	maxTrailer  = 8 << 10
)

// Trailer returns what a copy of mcpcc must end in to serve a bundle, whose path starts at the
// server's folder.
func Trailer(server, bundle string) string {
	if bundleNamedBy(baseName(server)) == bundle {
		return ""
	}
	return "\x00" + bundle + trailerMark
}

// OwnBundle returns the bundle that the running binary serves. It is empty for the compiler wrapper.
func OwnBundle() string {
	self, _ := os.Executable()
	text, marked := strings.CutSuffix(readTail(self), trailerMark)
	if !marked {
		return bundleNamedBy(self)
	}
	dir, _ := splitPath(self)
	return joinUnlessAbsolute(dir, text[strings.LastIndexByte(text, 0)+1:])
}

func bundleNamedBy(server string) string {
	if program, found := strings.CutSuffix(server, ServerSuffix); found {
		return program + BundleSuffix
	}
	return ""
}

func readTail(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := make([]byte, maxTrailer)
	_, _ = file.Seek(-maxTrailer, io.SeekEnd) // a short read has no mark
	n, _ := file.Read(tail)
	return string(tail[:n])
}
