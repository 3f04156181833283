package discover

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// cacheEntry is the file for one way of starting a program. Its first line is the stamp of
// everything that the model was made from, so an upgrade replaces the entry and leaves no other.
type cacheEntry struct {
	path  string
	stamp []byte
}

func (p Program) cacheEntry() cacheEntry {
	self, err := selfVersion()
	if p.CacheDir == "" || err != nil {
		return cacheEntry{}
	}
	name := digest(p.Probes.Path, p.FixedArgs, fmt.Sprint(p.helpCommands), p.TopHelpOnly, p.KeepHelp,
		p.Calls.Allow, p.Calls.Deny, p.Probes.Policy.Dir, p.Probes.AddedEnv, p.Plugins, p.Profile.Help)
	return cacheEntry{path: filepath.Join(p.CacheDir, name+".json"), stamp: []byte(self + p.Stamp() + "\n")}
}

// Stamp changes when the program or one of its plugins does.
func (p Program) Stamp() string {
	dir := p.Probes.Policy.Dir
	if dir == "" {
		dir, _ = os.Getwd()
	}
	files := []string{p.Probes.Path}
	for _, plugin := range p.Plugins {
		files = append(files, plugin.Files()...)
	}
	// An argument may be the real program, as in `python -- tool.py`.
	for _, arg := range p.FixedArgs {
		arg = paths.From(dir, arg)
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && mayBeCode(arg) {
			files = append(files, arg)
		}
	}
	return versionOf(files...)
}

// mayBeCode tells a script from a database, which changes all the time.
func mayBeCode(path string) bool {
	head, err := paths.ReadHead(path, 512)
	if err != nil {
		return false
	}
	isText := !bytes.ContainsRune(head, 0)
	return isText || slices.Contains([]string{".jar", ".dll", ".pyz", ".wasm"}, filepath.Ext(path))
}

// selfVersion is taken once: after an upgrade the file is no longer what is running.
var selfVersion = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	return versionOf(self), err
})

func versionOf(files ...string) string {
	var versions []string
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			versions = append(versions, fmt.Sprint(file, info.Size(), info.ModTime().UnixNano(), changeStamp(info)))
		}
	}
	return digest(versions)
}

func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return hex.EncodeToString(sum[:16])
}

// The reasons for which a cache entry cannot be used.
var (
	errNoCache = errors.New("there is no cache folder")
	errNoEntry = errors.New("there is no entry for this program with these options")
	errChanged = errors.New("the program, a plugin or cli2mcp has changed")
	errDamaged = errors.New("the entry is damaged")
)

// load returns the entry's model and its age, or the reason for which it cannot be used.
func (e cacheEntry) load() (model Model, age time.Duration, err error) {
	if e.path == "" {
		return Model{}, 0, errNoCache
	}
	info, err := os.Stat(e.path)
	if err != nil {
		return Model{}, 0, errNoEntry
	}
	data, err := textfile.ReadJSON(e.path, plugins.MaxModel)
	if err != nil || len(data) < len(e.stamp) {
		return Model{}, 0, errDamaged
	}
	data, current := bytes.CutPrefix(data, e.stamp)
	if !current {
		return Model{}, 0, errChanged
	}
	if jsonv2.Unmarshal(data, &model) != nil || model.Name == "" || plugins.CheckModel(&model.Command) != nil {
		return Model{}, 0, errDamaged
	}
	return model, time.Since(info.ModTime()).Abs(), nil
}

func (e cacheEntry) store(model Model, log hclog.Logger) {
	if e.path == "" {
		return
	}
	data := bytes.NewBuffer(slices.Clone(e.stamp))
	err := errors.Join(model.encode(data), os.MkdirAll(filepath.Dir(e.path), 0o700))
	if err == nil {
		err = maybe.WriteFile(e.path, data.Bytes(), 0o600)
	}
	if err != nil {
		log.Warn("the parsed help could not be cached, so the next start will be as slow as this one", "error", err)
	}
}

// Equal reports whether two models say the same.
func (m Model) Equal(other Model) bool { return bytes.Equal(m.hash(), other.hash()) }

func (m Model) hash() []byte {
	hash := sha256.New()
	_ = m.encode(hash) // it holds only strings and numbers
	return hash.Sum(nil)
}

// encode writes as it goes, since a model can be large.
func (m Model) encode(to io.Writer) error {
	return jsonv2.MarshalWrite(to, m, plugins.ModelJSON, jsonv2.Deterministic(true),
		jsonv1.OmitEmptyWithLegacySemantics(true))
}
