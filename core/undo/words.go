package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/changes"
)

// maxNamed is the most paths that a message names.
const maxNamed = 10

// changedSince is the refusal to overwrite what was done after a call.
type changedSince struct {
	paths []string
}

func (c *changedSince) Error() string { return explain(c, "") }

// explain puts an error in one line, with paths as they are seen from dir.
func explain(err error, dir string) string {
	if later, ok := errors.AsType[*changedSince](err); ok {
		return "undoing it would overwrite later changes to " + names(later.paths, dir)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("cannot %s %s: %v", failed.Op, names([]string{failed.Path}, dir), failed.Err)
	}
	return err.Error()
}

func names(paths []string, dir string) string {
	var shown []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		path = changes.Relative(path, dir)
		shown = append(shown, changes.Quote(path[:min(len(path), changes.MaxPath)]))
	}
	if len(paths) > maxNamed {
		shown = append(shown, fmt.Sprintf("and %d more", len(paths)-maxNamed))
	}
	return strings.Join(shown, ", ")
}

func lostWarning(lost []string, dir string) string {
	if len(lost) == 0 {
		return ""
	}
	return "Too large to keep, or unreadable, so undo cannot put back: " + names(lost, dir) + "."
}

// commandLine is short, and safe to print.
func commandLine(argv []string) string {
	const maxWords, maxLength = 40, 200
	words := []string{changes.Quote(filepath.Base(argv[0]))}
	for _, word := range argv[1:min(len(argv), maxWords)] {
		words = append(words, changes.Quote(word[:min(len(word), maxLength)]))
	}
	return fmt.Sprintf("%.*s", maxLength, strings.Join(words, " "))
}
