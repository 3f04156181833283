package cache

import "os"

// Windows needs no lock: it refuses to rename a folder that holds an open file.

func lockShared(*os.File) {}

func tryLockAlone(*os.File) bool { return true }
