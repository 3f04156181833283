//go:build linux && (amd64 || arm64)

package keeper

import (
	"errors"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
)

// maxReported bounds the path by which a denial names a place that is too deep.
const maxReported = 300

// findToWrite is find for a name that the call wants to change.
func (k *Keeper) findToWrite(r *request, name locate.Name, follow bool) (*locate.Place, error) {
	place, err := k.find(r, name, follow)
	k.reportTooDeep(err, sandbox.Write)
	return place, err
}

// reportTooDeep states the denial of a name in a gated grant that is too long to be judged.
func (k *Keeper) reportTooDeep(err error, access sandbox.Access) {
	deep, isTooDeep := errors.AsType[*locate.TooDeepError](err)
	if !isTooDeep || k.zoneOf(deep.Above) != gated {
		return
	}
	folder := deep.Above
	for len(folder) > maxReported {
		folder = filepath.Dir(folder)
	}
	const reason = "a path in it is longer than 4,096 bytes, and cannot be judged"
	k.Deny(sandbox.Denial{Access: access, Target: folder, Reason: reason})
}
