package extract

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/google/renameio/v2/maybe"

	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// cacheEntry is the last reading of one kind for one program, so a changed program replaces it.
type cacheEntry struct {
	// Stamp covers the input, this binary and the user's plugins.
	Stamp   string
	Reading plugins.Reading
}

// cached has parse read a request only if that has changed: loading a plugin takes longer than a link.
func (e *Extractor) cached(program string, request sdk.Request, parse func(sdk.Request) plugins.Reading) plugins.Reading {
	program, _ = filepath.Abs(program)
	path := filepath.Join(e.cacheDir, "readings", fmt.Sprintf("%.16x.%s.json", sha256.Sum256([]byte(program)), request.Kind))
	stamp := e.stamp(request)
	var entry cacheEntry
	data, err := textfile.ReadJSON(path, plugins.MaxModel)
	if err == nil && e.cacheDir != "" && jsonv2.Unmarshal(data, &entry, plugins.ModelJSON) == nil &&
		entry.Stamp == stamp && plugins.CheckModel(&entry.Reading.Command) == nil {
		return entry.Reading
	}
	entry = cacheEntry{stamp, parse(request)}
	// Sources that gave nothing may only have been missing.
	sound := !e.anyFailed && e.ctx.Err() == nil && (request.Kind != sdk.CSource || entry.Reading.Confidence >= proven)
	if data, err := json.Marshal(entry); err == nil && sound && e.cacheDir != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = maybe.WriteFile(path, data, 0o600) // without it, the next link is only slower
	}
	return entry.Reading
}

func (e *Extractor) stamp(request sdk.Request) string {
	self, _ := os.Executable()
	files := []string{self}
	for _, plugin := range e.own {
		files = append(files, plugin.Files()...)
	}
	hash := sha256.New()
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(hash, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	fmt.Fprintln(hash, request.Name, request.Input)
	hash.Write(request.Data)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
