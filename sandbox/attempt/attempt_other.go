//go:build !linux

package attempt

import "errors"

// NewSegment fails where there is no sandbox.
func NewSegment(int) (id string, remove func(), err error) { return "", nil, errors.ErrUnsupported }
