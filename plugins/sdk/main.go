package sdk

import (
	"errors"
	"slices"
	"syscall"
)

// Main runs parse as a plugin. The zero Reply means "not mine".
//
// It does without packages os and encoding/json, which would make a module half as large again,
// and so half as slow again to load.
func Main(parse func(Request) Reply) {
	if err := answer(parse); err != nil {
		_, _ = syscall.Write(syscall.Stderr, []byte(err.Error()+"\n"))
		syscall.Exit(1)
	}
}

func answer(parse func(Request) Reply) error {
	input, err := readStdin()
	if err != nil {
		return err
	}
	request, err := decodeRequest(input)
	if err != nil {
		return err
	}
	if request.ABI != ABI {
		return errors.New("the host speaks another ABI: rebuild this plugin with its SDK")
	}
	reply := parse(request)
	reply.ABI = ABI
	for output := encodeReply(reply); len(output) > 0 && err == nil; {
		var n int
		n, err = syscall.Write(syscall.Stdout, output)
		output = output[max(n, 0):]
	}
	return err
}

// readStdin reads to the end of the input. The buffer grows fourfold, since copying is slow in an interpreter.
func readStdin() ([]byte, error) {
	var input []byte
	for {
		if len(input) == cap(input) {
			input = slices.Grow(input, max(3*len(input), 128<<10))
		}
		n, err := syscall.Read(syscall.Stdin, input[len(input):cap(input)])
		if err != nil {
			return nil, err
		}
		if n == 0 {
			return input, nil
		}
		input = input[:len(input)+n]
	}
}
