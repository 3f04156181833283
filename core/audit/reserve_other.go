//go:build !linux

package audit

import "os"

// reserve has no means here, so a full disk shows only after the first call that it fails to record.
func reserve(*os.File, int64) error { return nil }
