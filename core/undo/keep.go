package undo

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// keepFolderOf records a folder's time before a name in it changes.
func (j *Journal) keepFolderOf(path string) {
	dir := filepath.Dir(path)
	if folder := j.tree.placeOf(path).folder; !folder.isNew() && folder.file == nil && paths.WithinAny(dir, j.grants) {
		j.keep(dir, j.look(dir))
	}
}

// keep records what is at path, if it is older than the call. A new name may be that of an old file.
func (j *Journal) keep(path string, now status) *oldFile {
	n := j.tree.at(path)
	file := j.old[now.identity]
	switch {
	case n.file != nil:
		return n.file
	case !now.Exists, n.isNew() && j.made[now.identity]:
		return nil
	case n.isNew() && file != nil:
		return file
	}
	s := &step{head: head{Action: kept, File: uint32(len(j.tree.files) + 1), Status: now}, Path: path}
	if file != nil {
		s.File = file.number
	}
	if now.Mode.Type() == fs.ModeSymlink {
		var err error
		s.To, err = j.system.readLink(path)
		j.fail(err)
	} else {
		s.To = j.system.attributes(path)
	}
	j.record(s)
	j.old[now.identity] = j.tree.files[s.File]
	return j.tree.files[s.File]
}

// save copies a file's content into the log, once.
func (j *Journal) save(path string, file *oldFile) {
	if file == nil || file.content != 0 || file.lost || j.failure != nil {
		return
	}
	isLost := file.before.Mode&fs.ModeDevice != 0 || file.before.Mode.IsRegular() && !j.copy(path, file)
	if isLost {
		j.record(&step{head: head{Action: lost, File: file.number}})
	}
}

func (j *Journal) copy(path string, file *oldFile) bool {
	now := j.look(path)
	if now.Size > j.store.limits.file || j.log.size+now.Size > j.store.limits.call {
		return false
	}
	content, err := j.system.openAnyway(path, os.O_RDONLY, now.Mode)
	if err != nil {
		return false
	}
	defer content.Close()
	s := &step{head: head{Action: saved, File: file.number, Status: now}}
	if j.log.append(s, content) != nil {
		return false
	}
	j.tree.apply(s)
	return true
}
