//go:build !linux

package audit

import "os"

func openWithoutLinks(path string, flags int) (*os.File, error) { return openAfterCheck(path, flags) }

// lock has no means here, so servers that share a file rely on appending alone.
func lock(*os.File) (unlock func()) { return func() {} }

// reserve has no means here, so a full disk shows only when a line cannot be written.
func reserve(*os.File, int64, int64) error { return nil }
