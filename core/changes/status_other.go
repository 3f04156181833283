//go:build !linux

package changes

import (
	"io/fs"
	"time"
)

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func ownerOf(fs.FileInfo) [2]uint32 { return [2]uint32{} }
