//go:build unix

package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// fill uses a new cache, and leaves a sparse file in it.
func fill(t *testing.T, root, name string, size int64) (folder Folder, release func()) {
	t.Helper()
	folder = For(root, name)
	release, err := folder.Use()
	path := filepath.Join(folder.Files(), "file")
	if err == nil {
		err = os.WriteFile(path, nil, 0o600)
	}
	if err == nil {
		err = os.Truncate(path, size)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder, release
}

func age(t *testing.T, folder Folder, by time.Duration) {
	t.Helper()
	then := time.Now().Add(-by)
	if err := os.Chtimes(filepath.Join(folder.dir, recordName), then, then); err != nil {
		t.Fatal(err)
	}
}

func TestTheCachesUsedLastAreKept(t *testing.T) {
	root := t.TempDir()
	idle, release := fill(t, root, "idle", 1)
	release()
	age(t, idle, maxIdle)
	oldest, release := fill(t, root, "oldest", 6<<30)
	release()
	age(t, oldest, 2*time.Hour)
	older, release := fill(t, root, "older", 6<<30)
	release()
	age(t, older, time.Hour)
	newest, release := fill(t, root, "newest", 6<<30)
	release()
	for folder, want := range map[Folder]bool{idle: false, oldest: false, older: true, newest: true} {
		if paths.Exists(folder.dir) != want {
			t.Errorf("%s: kept is %v", folder.dir, !want)
		}
	}
}

func TestACacheIsNotRemovedUnderACall(t *testing.T) {
	root := t.TempDir()
	large, releaseFirst := fill(t, root, "large", maxEach+1)
	releaseSecond, err := large.Use()
	if err != nil {
		t.Fatal(err)
	}
	releaseFirst()
	if !paths.Exists(large.Files()) {
		t.Fatal("it was removed while in use")
	}
	releaseSecond()
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
