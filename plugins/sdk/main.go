package sdk

import (
	"encoding/json"
	"errors"
	"io"
	"os"
)

// Main runs parse as a plugin. The zero Reply means "not mine".
func Main(parse func(Request) Reply) {
	if err := answer(os.Stdin, os.Stdout, parse); err != nil {
		_, _ = os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}

func answer(in io.Reader, out io.Writer, parse func(Request) Reply) error {
	var request Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return err
	}
	if request.ABI != ABI {
		return errors.New("the host speaks another ABI: rebuild this plugin with its SDK")
	}
	reply := parse(request)
	reply.ABI = ABI
	return json.NewEncoder(out).Encode(reply)
}
