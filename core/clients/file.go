package clients

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cli2mcp/cli2mcp/core/textfile"
)

// MaxFile bounds a settings file. Claude Code's also holds its history, and grows to megabytes.
const MaxFile = 32 << 20

// maxSettings bounds what is parsed. TOML and YAML are near enough to JSON to be measured as it is.
var maxSettings = textfile.Size{Bytes: MaxFile, Objects: math.MaxInt, Values: 500_000}

// private is the mode of new files and of backups: settings often hold keys.
const private fs.FileMode = 0o600

// Outcome is what Write did.
type Outcome struct {
	Changed bool
	// Backup holds the file as it was. A new file has none.
	Backup string
}

// Write merges the entry into a settings file, which need not exist. After an error, the file is as it was.
func (c Client) Write(path string, entry Entry) (Outcome, error) {
	old, info, err := read(path)
	if err != nil {
		return Outcome{}, err
	}
	if err := textfile.MeasureJSON(old).Within(maxSettings); err != nil {
		return Outcome{}, fmt.Errorf("%s was left alone: it holds %w", path, err)
	}
	merged, err := c.Merge(string(old), entry)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s was left alone: %w", path, err)
	}
	if merged == string(old) {
		return Outcome{}, nil
	}
	outcome := Outcome{Changed: true}
	mode := private
	if info != nil {
		mode = info.Mode().Perm()
	}
	switch {
	case info == nil:
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	case mode&0o200 == 0:
		err = errors.New("it is read-only; run setup without --write and paste the entry where it is made")
	default:
		outcome.Backup, err = backUp(path, old)
	}
	if err == nil {
		err = replace(path, old, merged, mode)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("%s was left alone: %w", path, err)
	}
	return outcome, nil
}

// read returns nothing for a file that does not exist.
func read(path string) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := textfile.ReadBytes(path, MaxFile)
	return data, info, err
}

// backUp takes the first of PATH.bak, PATH.bak.2 and so on that is free or holds the same bytes.
func backUp(path string, data []byte) (string, error) {
	for n := 1; ; n++ {
		name := path + ".bak"
		if n > 1 {
			name += "." + strconv.Itoa(n)
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
		if err == nil {
			err = fill(file, string(data))
			if err != nil {
				os.Remove(name)
			}
			return name, err
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		// A link would not do: it may lead to the very file that is about to change.
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			if earlier, _, err := read(name); err == nil && bytes.Equal(earlier, data) {
				return name, nil
			}
		}
	}
}

// replace renames a finished copy over the file that path leads to, so that a link stays one.
// renameio does not do this on Windows.
func replace(path string, old []byte, text string, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		return fmt.Errorf("it is a link to %s, which does not exist; create that file", target)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".cli2mcp-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := cmp.Or(fill(temp, text), os.Chmod(temp.Name(), mode)); err != nil {
		return err
	}
	if now, _, err := read(path); err != nil || !bytes.Equal(now, old) {
		return cmp.Or(err, errors.New("another program has just changed it; try again"))
	}
	return os.Rename(temp.Name(), path)
}

// fill writes text to a file, syncs it and closes it.
func fill(file *os.File, text string) error {
	_, err := file.WriteString(text)
	return cmp.Or(err, file.Sync(), file.Close())
}
