//go:build !linux

package plugins

func useHugePages() {}
