//go:build linux

package testscripts

import (
	"fmt"
	"net"
	"os"
	"slices"
)

// attempts are single actions for a wrapped program to try, on things that the test made.
var attempts = map[string]func(target string) error{
	"tcp":  func(address string) error { return send("tcp", address) },
	"udp":  func(address string) error { return send("udp", address) },
	"unix": func(address string) error { return send("unix", address) },
	"listen": func(address string) error {
		_, err := net.Listen("tcp", address)
		return err
	},
}

// attempt is the program `attempt ACTION [TARGET]`.
func attempt() {
	args := slices.Concat(os.Args[1:], []string{"", ""})
	action := attempts[args[0]]
	if action == nil {
		fmt.Println("Usage: attempt [options] ACTION [TARGET]\n\nOptions:\n  --help  Show this help")
		return
	}
	if err := action(args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "refused:", err)
		os.Exit(1)
	}
	fmt.Println("done")
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err == nil {
		_, err = conn.Write([]byte("hello"))
	}
	return err
}
