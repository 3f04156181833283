//go:build !linux

package undo

import (
	"errors"
	"io/fs"
	"os"
)

// system does nothing here: with no gate, no call is ever recorded.
type system struct{}

func (*system) forget()                                  {}
func (*system) look(string) (status, error)              { return status{}, errors.ErrUnsupported }
func (*system) open(string, int) (*os.File, error)       { return nil, errors.ErrUnsupported }
func (*system) readLink(string) (string, error)          { return "", errors.ErrUnsupported }
func (*system) chmod(string, fs.FileMode) error          { return errors.ErrUnsupported }
func (*system) attributes(string) string                 { return "" }
func (*system) setAttributes(string, string) error       { return errors.ErrUnsupported }
func (*system) chown(string, state) error                { return errors.ErrUnsupported }
func (*system) setModTime(string, int64) error           { return errors.ErrUnsupported }
func (*system) create(string, fs.FileMode, string) error { return errors.ErrUnsupported }
func (*system) remove(string, bool) error                { return errors.ErrUnsupported }
func (*system) rename(string, string) error              { return errors.ErrUnsupported }
func (*system) link(string, string) error                { return errors.ErrUnsupported }

func tryLock(*os.File) bool { return false }

func release(file *os.File) { file.Close() }
