package discover

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/google/renameio/v2/maybe"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// record is all that was learned of one command, without the pages of its subcommands.
type record struct {
	Command    spec.Command `json:"command"`
	Plugin     string       `json:"plugin,omitempty"`
	Format     string       `json:"format,omitempty"`
	Confidence float64      `json:"confidence"`
	Origins    Origins      `json:"origins,omitempty"`
	Doubts     Doubts       `json:"doubts,omitzero"`
	Text       fingerprint  `json:"text"`
	// Shown is its part of the digest.
	Shown string `json:"shown,omitempty"`
	// OfParent is set where the page was really the parent's.
	OfParent bool `json:"ofParent,omitempty"`
	// Absent is set where the program says that it has no such command.
	Absent bool `json:"absent,omitempty"`
	// Unproven names the subcommands that count only if their own usage names them.
	Unproven []string `json:"unproven,omitempty"`
	// Narrowed identifies the call policy, where that kept a probe from running. The record serves no other.
	Narrowed string `json:"narrowed,omitempty"`
	// Files are those that sources read, and Version tells when they have changed.
	Files   []string `json:"files,omitempty"`
	Version string   `json:"version,omitempty"`

	// unsound is set where a probe or a plugin failed, or the program has no help.
	unsound bool
}

func (h *helpSource) record(merged Merged) *record {
	return &record{
		Command:    merged.Command,
		Plugin:     merged.Plugin,
		Format:     merged.Format,
		Confidence: merged.Confidence,
		Origins:    merged.Origins,
		Doubts:     merged.Doubts,
		Text:       h.text,
		Shown:      h.shown,
		Unproven:   h.unproven,
		Narrowed:   h.narrowed,
		Files:      slices.Clone(h.files),
		Version:    versionOf(h.files...),
	}
}

// cache holds the records for one way of starting a program: its own in NAME.json, and its subcommands'
// in the folder NAME. The first line of each file is the stamp of the program, its plugins and cli2mcp.
type cache struct {
	// folder is empty for no cache.
	folder string
	stamp  []byte
	// warning is for the first failure to write.
	warning *sync.Once
}

func (p Program) openCache() cache {
	self, err := selfVersion()
	if p.CacheDir == "" || err != nil {
		return cache{}
	}
	// A project's files can change the help, and one project must not decide how another's calls are read.
	name := digest(p.Probes.Path, p.FixedArgs, fmt.Sprint(p.helpCommands), p.TopHelpOnly, p.KeepHelp,
		p.Probes.Policy.Dir, p.Probes.AddedEnv, p.Plugins, p.Profile.Help)
	return cache{folder: filepath.Join(p.CacheDir, name), stamp: []byte(self + p.Stamp() + "\n"), warning: &sync.Once{}}
}

func (p Program) policyDigest() string { return digest(p.Calls.Allow, p.Calls.Deny) }

func (c cache) file(path []string) string {
	switch {
	case c.folder == "":
		return ""
	case len(path) == 0:
		return c.folder + ".json"
	}
	return filepath.Join(c.folder, digest(path)+".json")
}

// recheckAge is when a cached page is read again: a shim stays the same when its program is upgraded.
const recheckAge = time.Hour

// The reasons for which a cached page is not used.
var (
	errNoCache = errors.New("there is no cache folder")
	errNoEntry = errors.New("there is no entry for this program with these options")
	errChanged = errors.New("the program, a plugin or cli2mcp has changed")
	errSources = errors.New("a file that it was made from has changed")
	errDamaged = errors.New("the entry is damaged")
	errOld     = errors.New("the entry is old")
	errPolicy  = errors.New("the entry was made under another call policy")
	errRefresh = errors.New("--refresh was given")
)

// cached returns a node's cached page, or else logs why there is none to use.
func (t *tree) cached(n *node) *record {
	page, err := t.cache.load(n.path)
	switch {
	case t.Refresh:
		page = nil
		err = errRefresh
	case page != nil && page.Narrowed != "" && page.Narrowed != t.policyDigest():
		page = nil
		err = errPolicy
	}
	if n == t.root && t.cache.folder != "" && (errors.Is(err, errChanged) || t.Refresh) {
		_ = os.RemoveAll(t.cache.folder) // what stays is refused by its stamp, or read again when it is old
	}
	switch {
	case err == nil:
		t.logCache("cache hit", "the program, its plugins and cli2mcp are unchanged", n)
	case page != nil && t.takesOld.Load():
		t.tookOld.Store(true)
		t.logCache("cache hit", err.Error()+", so it is served while the help is read again", n)
	default:
		t.logCache("cache miss", err.Error(), n)
		return nil
	}
	return page
}

// load returns a command's record, or the reason for which it cannot be used. With both, the record is
// of this program but may be out of date.
func (c cache) load(path []string) (page *record, err error) {
	if c.folder == "" {
		return nil, errNoCache
	}
	file := c.file(path)
	info, err := os.Stat(file)
	if err != nil {
		return nil, errNoEntry
	}
	data, err := textfile.ReadJSON(file, plugins.MaxModel)
	if err != nil || len(data) < len(c.stamp) {
		return nil, errDamaged
	}
	data, current := bytes.CutPrefix(data, c.stamp)
	if !current {
		return nil, errChanged
	}
	page = &record{}
	if jsonv2.Unmarshal(data, page) != nil || plugins.CheckModel(&page.Command) != nil {
		return nil, errDamaged
	}
	if len(page.Files) > 0 && page.Version != versionOf(page.Files...) {
		return page, errSources
	}
	if time.Since(info.ModTime()).Abs() > recheckAge {
		return page, errOld
	}
	return page, nil
}

// keep caches a page if it is sound.
func (t *tree) keep(n *node, page *record) {
	if page.unsound {
		t.logCache("the model is not cached", "a probe or a plugin failed, or no help was found", n)
		return
	}
	file := t.cache.file(n.path)
	if file == "" {
		return
	}
	data := bytes.NewBuffer(slices.Clone(t.cache.stamp))
	err := jsonv2.MarshalWrite(data, page, plugins.ModelJSON, jsonv1.OmitEmptyWithLegacySemantics(true))
	err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700))
	if err == nil {
		err = maybe.WriteFile(file, data.Bytes(), 0o600)
	}
	if err != nil {
		t.cache.warning.Do(func() {
			t.Log.Warn("the parsed help could not be cached, so the next start will be as slow as this one", "error", err)
		})
	}
}
