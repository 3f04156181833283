package frontend

import (
	"errors"
	"os"
	"strings"
	"unsafe"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/queue"
)

// joinQueue shares the server's tasks and kept output, if --queue asks for it.
func (in *Invocation) joinQueue() error {
	o := in.Server.Queue
	switch {
	case !in.serves || o.URL == "" && o.CA == "" && len(o.Credentials) == 0:
		return nil
	case in.takes == config.ForBridge:
		return errors.New("the bridge cannot use --queue: a session of Claude's lives in one machine's files")
	case o.URL == "":
		return errors.New("--queue-credentials and --queue-ca need --queue")
	}
	address, err := queue.NewAddress(o.URL, o.Credentials, o.CA)
	if err != nil {
		return err
	}
	for _, secret := range address.Secrets {
		in.Host.Mask.Add("NATS_PASSWORD=" + secret)
	}
	for _, login := range address.InURL {
		blankInArguments("://" + login + "@")
	}
	host := in.Host
	in.queue, err = queue.Open(queue.Config{Address: address, Runner: host.Tasks, Mask: host.Mask, Log: host.Log})
	if err != nil {
		return err
	}
	host.Tasks.Shared = in.queue
	host.Spool.Shared = in.queue
	return nil
}

// blankInArguments overwrites a text in the command line that other processes see.
// The strings of os.Args are that very memory.
func blankInArguments(text string) {
	for _, argument := range os.Args {
		if i := strings.Index(argument, text); i >= 0 {
			memory := unsafe.Slice(unsafe.StringData(argument), len(argument))
			copy(memory[i:], "://"+strings.Repeat("x", len(text)-len("://@")))
		}
	}
}
