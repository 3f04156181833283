//go:build !linux

package box

func eraseVariable(string) {}
