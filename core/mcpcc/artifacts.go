package mcpcc

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
)

const manifestSuffix = ".mcpcc-manifest.json"

// artifacts holds the paths of the files that a link adds.
type artifacts struct {
	Manifest string `json:"manifest"`
	Bundle   string `json:"mcpJson"`
	Server   string `json:"server"`
}

// outputOf is the program's path, with ./ before a bare name.
func outputOf(step *driver.Step) string {
	if runtime.GOOS == "windows" && filepath.Ext(step.Output) == "" {
		return dotted(cmp.Or(step.Output, "a") + ".exe")
	}
	return dotted(cmp.Or(step.Output, "a.out"))
}

func dotted(path string) string {
	if filepath.Base(path) == path {
		return "./" + path
	}
	return path
}

// planArtifacts refuses paths at which one file would replace another that matters.
func planArtifacts(options *driver.Options, output string) (artifacts, error) {
	stem := output
	if options.ArtifactsDir != "" {
		stem = filepath.Join(options.ArtifactsDir, filepath.Base(output))
	}
	a := artifacts{
		Bundle:   cmp.Or(options.BundleOut, stem+driver.BundleSuffix),
		Server:   cmp.Or(options.ServerOut, stem+driver.ServerSuffix),
		Manifest: cmp.Or(options.ManifestOut, stem+manifestSuffix),
	}
	taken := map[string]bool{located(output): true}
	for _, path := range []string{a.Bundle, a.Server, a.Manifest} {
		if info, err := os.Lstat(path); taken[located(path)] || err == nil && driver.IsSelf(info) {
			return a, fmt.Errorf("an artifact at %s would replace the program, another artifact or mcpcc: "+
				"give it a path of its own", path)
		}
		taken[located(path)] = path != os.DevNull
	}
	return a, nil
}

// binaryPath is the -o value where that is right from the bundle's folder, and else a path from there.
func (a artifacts) binaryPath(output string) string {
	relative := relativeTo(a.Bundle, output)
	if filepath.IsAbs(output) || filepath.Clean(output) == relative {
		return output
	}
	return dotted(relative)
}

// relativeTo spells a path from the folder of another file.
func relativeTo(file, path string) string {
	if relative, err := filepath.Rel(filepath.Dir(located(file)), located(path)); err == nil {
		return relative
	}
	return located(path)
}

// located is an absolute path with no links among its folders, which need not exist yet.
func located(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd()
		path = here + string(filepath.Separator) + path
	}
	dir, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(resolved, name)
	} else if parent := dir[:max(len(dir)-1, 0)]; filepath.IsAbs(parent) {
		return filepath.Join(located(parent), name)
	}
	return filepath.Clean(path)
}
