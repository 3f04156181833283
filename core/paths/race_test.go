//go:build unix

package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALinkThatComesAndGoesIsNeverFollowedUnseen(t *testing.T) {
	dir := Resolve(t.TempDir())
	path := filepath.Join(dir, "name")
	stopped := make(chan struct{})
	t.Cleanup(func() { <-stopped })
	go func() {
		defer close(stopped)
		for t.Context().Err() == nil {
			_ = os.Symlink("/elsewhere", path)
			_ = os.Remove(path)
		}
	}()
	for refused := 0; refused < 200; {
		target, err := ResolveChecked(path, []string{dir})
		if err != nil {
			refused++
		} else if target != path {
			t.Fatalf("it leads to %s, and no link was seen", target)
		}
	}
}
