//go:build !linux

package frontend

func superviseIfFirst() {}
