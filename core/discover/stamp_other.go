//go:build !linux

package discover

import "io/fs"

func changeStamp(fs.FileInfo) [2]uint64 { return [2]uint64{} }
