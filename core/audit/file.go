package audit

import (
	"fmt"
	"os"
	"slices"
)

// file is a regular file. It is opened for each line, so that it can be rotated.
type file struct{ target }

func (f file) append(line []byte, spare int64) error {
	out, err := f.open(appendOnly | os.O_CREATE)
	if err != nil {
		return err
	}
	defer out.Close()
	unlock := lock(out)
	defer unlock()
	info, err := out.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no longer a regular file", f.path)
	}
	if len(line) > 0 && f.endsMidLine(info.Size()) {
		line = slices.Concat([]byte("\n"), line)
	}
	if err := reserve(out, info.Size(), int64(len(line))+spare); err != nil {
		return err
	}
	written, err := out.Write(line)
	if written == len(line)-1 {
		return nil // the next line supplies the newline, and writing this one again would count it twice
	}
	return err
}

// endsMidLine reports whether any writer left a torn line. A file that cannot be read is taken for whole.
func (f file) endsMidLine(size int64) bool {
	in, err := f.open(os.O_RDONLY)
	if err != nil {
		return false
	}
	defer in.Close()
	var last [1]byte
	_, err = in.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n'
}
