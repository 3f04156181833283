package undo

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
)

func logOf(steps ...step) (log []byte) {
	for _, s := range steps {
		s.PathSize = uint32(len(s.Path))
		s.ToSize = uint32(len(s.To))
		log, _ = binary.Append(log, binary.LittleEndian, &s.head)
		log = append(log, s.Path+s.To...)
		if s.Action == saved {
			log = append(log, bytes.Repeat([]byte("x"), int(s.Status.Size))...)
		}
	}
	return log
}

func FuzzLoad(f *testing.F) {
	do := func(what action, path, to string) step {
		return step{head: head{Action: what, File: 1, Status: status{state: state{Size: 3}}}, Path: path, To: to}
	}
	f.Add(logOf(
		do(granted, "/p", ""), do(kept, "/p/a", ""), do(saved, "", ""), do(moved, "/p/a", "/p/d/b"), do(created, "/p/a", ""),
		do(exchanged, "/p/a", "/p/d"), do(removed, "/p/a", ""), do(cancelled, "", ""), do(left, "/p/a", ""),
		do(spared, "", ""), do(sealed, "", ""),
	))
	f.Add(logOf(do(lost, "", "")))
	f.Add(logOf(do(kept, "/a", ""), do(moved, "/a", "/a/b")))
	f.Add(logOf(do(kept, "/a", ""), do(exchanged, "/a/b", "/a")))
	log, err := os.Create(filepath.Join(f.TempDir(), "log"))
	if err != nil {
		f.Fatal(err)
	}
	defer log.Close()
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(log.Name(), data, 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, size, _ := load(log, always) // the tree of a damaged log is still asked what it touched
		if size > int64(len(data)) {
			t.Fatalf("read %d of %d bytes", size, len(data))
		}
		for _, file := range loaded.files {
			if file.size < 0 || file.content+file.size > size {
				t.Errorf("%d bytes at %d lie outside the log's %d", file.size, file.content, size)
			}
		}
		touched := loaded.touched()
		loaded.root.eachOld(func(n *node) {
			if n.isDisplaced() && !touched[n.oldPath()] {
				t.Errorf("%q is displaced, and not touched", n.oldPath())
			}
			depth := 0
			for folder := n; folder != nil; folder = folder.now.folder {
				depth++
				if depth > len(data) {
					t.Fatalf("%q has come to lie inside itself", n.oldPath())
				}
			}
		})
	})
}
