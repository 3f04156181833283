//go:build !linux

package plugins

func prepareHeap(int) {}
