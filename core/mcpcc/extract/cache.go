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

// cached returns the last reading of a request if that is unchanged, and otherwise calls parse:
// loading a plugin takes longer than a link.
func (e *Extractor) cached(program string, request sdk.Request, parse parser) plugins.Reading {
	if e.cacheDir == "" {
		return parse(request)
	}
	program, _ = filepath.Abs(program)
	name := fmt.Sprintf("%.16x.%s.json", sha256.Sum256([]byte(program)), request.Kind)
	path := filepath.Join(e.cacheDir, "readings", name)
	stamp := e.stamp(request)
	if reading, found := loadReading(path, stamp); found {
		return reading
	}
	reading := parse(request)
	// Sources that gave nothing may only have been missing.
	mayLackSources := request.Kind == sdk.CSource && reading.Confidence < proven
	if !e.anyFailed && e.ctx.Err() == nil && !mayLackSources {
		_ = cacheEntry{stamp, reading}.store(path) // without it, the next link is only slower
	}
	return reading
}

type parser func(sdk.Request) plugins.Reading

// loadReading finds nothing in an entry that is damaged or has another stamp.
func loadReading(path, stamp string) (reading plugins.Reading, found bool) {
	data, err := textfile.ReadJSON(path, plugins.MaxModel)
	if err != nil {
		return plugins.Reading{}, false
	}
	var entry cacheEntry
	if err := jsonv2.Unmarshal(data, &entry, plugins.ModelJSON); err != nil || entry.Stamp != stamp {
		return plugins.Reading{}, false
	}
	err = plugins.CheckModel(&entry.Reading.Command)
	return entry.Reading, err == nil
}

func (c cacheEntry) store(path string) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o600)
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
