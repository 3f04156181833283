package undo

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// attribute is made of bytes, since neither part need be text.
type attribute struct {
	Name, Value []byte
}

// attributes returns the ACLs and the user's extended attributes of what is at path, encoded, or "".
func (s *system) attributes(path string) string {
	var all []attribute
	_ = s.pinned(path, func(pin string) error { // a file system may have none
		for _, name := range attributeNames(pin) {
			value, err := readSized(func(into []byte) (int, error) { return unix.Getxattr(pin, name, into) })
			if err == nil {
				all = append(all, attribute{[]byte(name), value})
			}
		}
		return nil
	})
	if len(all) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(all)
	return string(encoded)
}

// setAttributes gives a file that was made again its old attributes, in place of those that it inherited.
func (s *system) setAttributes(path, encoded string) error {
	var all []attribute
	if encoded != "" {
		if err := json.Unmarshal([]byte(encoded), &all); err != nil {
			return err
		}
	}
	return s.pinned(path, func(pin string) error {
		for _, name := range attributeNames(pin) {
			if err := unix.Removexattr(pin, name); err != nil {
				return err
			}
		}
		// The ACL comes last, since it may take away the right to write the others.
		slices.SortFunc(all, func(a, b attribute) int { return bytes.Compare(b.Name, a.Name) })
		for _, old := range all {
			if err := unix.Setxattr(pin, string(old.Name), old.Value, 0); err != nil {
				return err
			}
		}
		return nil
	})
}

// attributeNames leaves out the attributes that only the system may set.
func attributeNames(path string) []string {
	list, _ := readSized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	return slices.DeleteFunc(strings.Split(string(list), "\x00"), func(name string) bool {
		return !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "system.posix_acl_")
	})
}

// readSized asks for the size first.
func readSized(read func(into []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	size, err = read(data)
	return data[:max(size, 0)], err
}
