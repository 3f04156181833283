package box

import (
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/sandbox/cache"
)

// ForUser returns a box with the same grants, and a cache of the user's own. If a grant would let
// one user's calls read another's cache, it has none.
func (b *Box) ForUser(user string) (*Box, error) {
	if b.Cache() == "" {
		return b, nil
	}
	shared := filepath.Dir(b.Cache())
	root := filepath.Dir(shared)
	own := b.outfitter.withoutCache()
	if !b.Policy.Reads(root) {
		own.cache = new(cache.For(root, "user", shared, user))
	}
	return open(b.bare, b.programs, own)
}
