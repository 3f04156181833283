package profile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/profile/screen"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

const (
	maxSettingsFile  = 1 << 20
	maxSettingsFiles = 256
)

// settingsFile is a file that a program reads at start.
type settingsFile struct {
	// path is as the program names it, and target is where that leads.
	path, target string
	// content is what calls may see. Unless the file is withheld, that is all of it.
	content  string
	withheld bool
	// cause says why there is no content.
	cause error
}

// addSettings grants the files that hold no credential. If one does, it tries to make copies of them all.
func (o *outfitting) addSettings(profile *Profile) (copied bool) {
	var files []*settingsFile
	o.own["FOUND"] = ""
	for _, path := range o.paths(profile.Settings) {
		if file := o.readSettings(profile, path); file != nil {
			files = append(files, file)
			o.own["FOUND"] = path
		}
	}
	render := func(string) map[string]string { return contentsOf(files) }
	if profile.Syntax == gitconfigSyntax {
		tree := o.followIncludes(profile, files)
		files = tree.files
		render = tree.render
	}
	var withheld []*settingsFile
	for _, file := range files {
		if file.withheld {
			withheld = append(withheld, file)
		} else if !o.site.Policy.Reads(file.target) {
			o.outfit.Reads = append(o.outfit.Reads, file.target)
		}
	}
	if len(withheld) == 0 {
		return false
	}
	o.own["SCREENED"] = withheld[len(withheld)-1].path
	copied = o.makeCopies(profile, render) == nil
	for _, file := range withheld {
		o.outfit.Notes = append(o.outfit.Notes, file.note(copied))
	}
	return copied
}

func (f *settingsFile) note(copied bool) string {
	rule := sandbox.Flags([]sandbox.Rule{{Kind: sandbox.ReadOnly, Path: f.path}})
	switch {
	case f.cause != nil:
		return fmt.Sprintf("%s is not granted, since it cannot be checked for credentials (%v); %s grants it.",
			f.path, f.cause, rule)
	case copied:
		return fmt.Sprintf("%s is read without its credentials; %s grants them.", f.path, rule)
	}
	return fmt.Sprintf("%s is not granted, since it holds a credential; %s grants it.", f.path, rule)
}

// readSettings returns nil for a file that is absent or denied.
func (o *outfitting) readSettings(profile *Profile, path string) *settingsFile {
	target, ok := o.admit(path)
	if !ok || paths.IsDir(target) {
		return nil
	}
	policy := o.site.Policy
	isHidden := policy.IsSecret(target, false)
	isGranted := !isHidden && (policy.Reads(target) || slices.Contains(policy.Installed, target))
	file := &settingsFile{path: path, target: target}
	content, err := textfile.Read(target, maxSettingsFile)
	if err != nil {
		file.cause = paths.Cause(err)
		file.withheld = !isGranted
		return file
	}
	file.content = string(content)
	if !isGranted {
		file.content = screened(profile, path, file.content)
		file.withheld = isHidden || file.content != string(content)
	}
	return file
}

func screened(profile *Profile, path, content string) string {
	s := screen.Screen{SecretKeys: profile.SecretKeys}
	switch profile.Syntax {
	case xmlSyntax:
		return s.XML(content, paths.Within(path, "/etc"))
	case gitconfigSyntax:
		return s.GitConfig(content)
	}
	return s.Lines(content)
}

func contentsOf(files []*settingsFile) map[string]string {
	contents := map[string]string{}
	for _, file := range files {
		contents[file.path] = file.content
	}
	return contents
}

// makeCopies writes files under their own paths in a folder that calls can only read. The folder is
// named for what it holds, so a running call never sees it change.
func (o *outfitting) makeCopies(profile *Profile, render func(copies string) map[string]string) error {
	if o.site.Copies == "" || len(profile.WhenScreened) == 0 {
		return errors.ErrUnsupported
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", render("")))
	copies := filepath.Join(o.site.Copies, fmt.Sprintf("%s-%x", profile.Name, digest[:8]))
	if !paths.Exists(copies) {
		if err := writeFolder(copies, render(copies)); err != nil && !paths.Exists(copies) {
			return err
		}
	}
	o.outfit.Watched = append(o.outfit.Watched, box.Versions(copies)...)
	o.outfit.Reads = append(o.outfit.Reads, copies)
	o.own["COPIES"] = copies
	return nil
}

// writeFolder makes a folder appear with all its files at once.
func writeFolder(dir string, contents map[string]string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for name, content := range contents {
		path := filepath.Join(draft, strings.TrimPrefix(name, filepath.VolumeName(name)))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o400); err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}
