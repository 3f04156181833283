package discover

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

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
