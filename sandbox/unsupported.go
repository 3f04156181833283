//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"errors"
	"runtime"
)

// ThisKernel reports what this machine offers.
func ThisKernel() Kernel {
	return Kernel{NoLandlock: "the sandbox needs Linux on amd64 or arm64, and this is " + runtime.GOOS + "/" + runtime.GOARCH}
}

func sweepPrivate(string) {}

func physicalMemory() uint64 { return 0 }

func (s *Sandbox) launch(Command) (Process, error) { return nil, errors.ErrUnsupported }
