// Package plugins finds WASM plugins and runs them in wazero, each in a confined child process.
//
// A plugin is not trusted. It sees only the request, its time, memory and output are bounded, and its
// reply is checked before a caller gets it. One that fails is reported and dropped; the others go on.
package plugins

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins/builtin"
)

const (
	maxModule  = 64 << 20
	maxPlugins = 64
	pinSuffix  = ".sha256"
)

// Plugin is a module that has been found but not yet read.
type Plugin struct {
	// Name is the file's path, or "built-in".
	Name    string
	builtin string
	// codeDir, if set, keeps the module's machine code between runs.
	codeDir       string
	alwaysCompile bool
}

// BuiltinHelp reads the common help formats.
var BuiltinHelp = Plugin{Name: "built-in", builtin: builtin.Help}

// BuiltinManual reads manual pages.
var BuiltinManual = Plugin{Name: "built-in", builtin: builtin.Manual}

// BuiltinTables reads getopt and argp tables.
var BuiltinTables = Plugin{Name: "built-in", builtin: builtin.Tables}

// Compiled returns a built-in plugin that is compiled once, into a folder under cacheDir, and
// then loads and runs several times as fast. Whoever can write there can run code in the plugin's
// host, though not outside its sandbox. With an empty cacheDir it returns p.
func (p Plugin) Compiled(cacheDir string) Plugin {
	p = p.CompiledWhenItPays(cacheDir)
	p.alwaysCompile = true
	return p
}

// CompiledWhenItPays is Compiled, but until the module has been compiled for some large input it
// is interpreted, which is quicker for one page.
func (p Plugin) CompiledWhenItPays(cacheDir string) Plugin {
	if p.IsBuiltin() && cacheDir != "" {
		p.codeDir = filepath.Join(cacheDir, "code", p.builtin)
	}
	return p
}

// IsBuiltin reports whether the plugin ships with cli2mcp.
func (p Plugin) IsBuiltin() bool { return p.builtin != "" }

// Files lists what decides how the plugin behaves: its module and its pin, which need not exist.
func (p Plugin) Files() []string {
	if p.IsBuiltin() {
		return nil
	}
	return []string{p.Name, p.Name + pinSuffix}
}

// Find lists the .wasm files in dirs, in order. A folder that does not exist holds none.
func Find(dirs []string) ([]Plugin, error) {
	var found []Plugin
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading the plugins folder: %w", err)
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".wasm") && !strings.HasPrefix(name, ".") {
				found = append(found, Plugin{Name: filepath.Join(dir, name)})
			}
		}
	}
	if len(found) > maxPlugins {
		return nil, fmt.Errorf("%d plugins are more than the limit of %d: remove some from %s",
			len(found), maxPlugins, strings.Join(dirs, ", "))
	}
	return found, nil
}

// Module is a plugin's content.
type Module struct {
	Bytes  []byte
	SHA256 string
	Pinned bool
}

// Read returns the module, if it matches its pin or has none. The pin is the file's name plus
// .sha256, as sha256sum writes it.
func (p Plugin) Read() (Module, error) {
	if p.IsBuiltin() {
		return newModule(builtin.Module(p.builtin)), nil
	}
	content, err := textfile.ReadBytes(p.Name, maxModule)
	if err != nil {
		return Module{}, err
	}
	module := newModule(content)
	pin, err := textfile.ReadBytes(p.Name+pinSuffix, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return module, nil
	}
	if err != nil {
		return Module{}, err
	}
	words := strings.Fields(string(textfile.Decode(pin)))
	if len(words) == 0 || !strings.EqualFold(words[0], module.SHA256) {
		pinFile := filepath.Base(p.Name) + pinSuffix
		return Module{}, fmt.Errorf("its SHA-256 is %s, which is not what %s holds", module.SHA256, pinFile)
	}
	module.Pinned = true
	return module, nil
}

func newModule(content []byte) Module {
	sum := sha256.Sum256(content)
	return Module{Bytes: content, SHA256: hex.EncodeToString(sum[:])}
}

// send writes the first two frames that a host reads.
func (p Plugin) send(to io.Writer) error {
	var module Module
	if !p.IsBuiltin() {
		var err error
		module, err = p.Read()
		if err != nil {
			return err
		}
	}
	source, _ := json.Marshal(load{Builtin: p.builtin, CodeDir: p.codeDir, Compile: p.alwaysCompile})
	// A host that is gone shows when its answer is read.
	_ = writeFrame(to, loadFrame, source)
	_ = writeFrame(to, moduleFrame, module.Bytes)
	return nil
}
