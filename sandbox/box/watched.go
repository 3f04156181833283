package box

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Considers reports whether the outfit was decided from a resolved path, or from something in it.
func (o Outfit) Considers(path string) bool {
	return slices.ContainsFunc(o.Watched, func(watched Version) bool {
		return paths.Within(paths.Resolve(watched.path), path)
	})
}
