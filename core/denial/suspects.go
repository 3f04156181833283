package denial

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

const (
	quotes = "'\"`‘’“”"
	// pathEnds may follow a path in a sentence, and edges may stand on either side of one.
	pathEnds = " \t\r\n:,;()[]<>" + quotes
	edges    = pathEnds + "."
	maxPath  = 4096
)

var defaultPorts = map[string]string{
	"http": "80", "https": "443", "ws": "80", "wss": "443", "ssh": "22", "git": "9418", "ftp": "21",
}

// endpoint is a host and a port. What is not known is zero.
type endpoint struct {
	host string
	port uint16
}

func newEndpoint(host, port string) endpoint {
	number, _ := strconv.ParseUint(port, 10, 16)
	return endpoint{host, uint16(number)}
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n\"',()", r) })
}

// endpointOf returns what a line of an error is about, as far as a URL among the arguments tells,
// or else the line itself.
func endpointOf(args []string, line string) endpoint {
	var found endpoint
	for _, word := range wordsOf(strings.Join(args, " ")) { // an argument may be a script
		address, err := url.Parse(word)
		if err != nil || address.Hostname() == "" {
			continue
		}
		if found.host == "" || strings.Contains(line, address.Hostname()) && !strings.Contains(line, found.host) {
			found = newEndpoint(address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme]))
		}
	}
	words := wordsOf(line)
	for i := 0; found.host == "" && i < len(words); i++ {
		word := strings.TrimRight(words[i], ":.")
		host, port, err := net.SplitHostPort(word)
		switch {
		case err == nil && strings.ContainsAny(host, ".:") && port != "53":
			found = newEndpoint(host, port)
		case i > 0 && word == "port" && i+1 < len(words):
			found = newEndpoint(words[i-1], strings.TrimRight(words[i+1], ":."))
		case i > 0 && words[i-1] == "host:":
			found.host = word
		}
	}
	return found
}

// isLikelyPath tells a name from any other word of an error, such as 'EACCES', which would pass
// for a new file in the working directory.
func isLikelyPath(name, dir string, args []string) bool {
	return strings.Contains(name, "/") || exists(name, dir) ||
		slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, name) })
}

func exists(path, dir string) bool {
	_, err := os.Stat(paths.From(dir, path))
	return path != "" && err == nil
}

// repeats reports whether a line has an argument as a word of its own.
func repeats(line, arg string) bool {
	before, after, found := strings.Cut(line, arg)
	startsWord := before == "" || strings.TrimRight(before, edges) != before
	endsWord := strings.TrimLeft(after, pathEnds) != after
	return found && startsWord && endsWord
}

// suspects returns the paths that a line of an error may be about: arguments that it repeats,
// else what it quotes; and its words that look like paths.
func suspects(line string, args []string, program string) []string {
	var found []string
	add := func(path string) {
		if path != "" && path != program && len(path) < maxPath && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, arg := range args[:min(len(args), maxSuspects)] {
		if !strings.HasPrefix(arg, "-") && repeats(line, arg) {
			add(arg)
		}
	}
	quoted := strings.FieldsFunc(" "+line, func(r rune) bool { return strings.ContainsRune(quotes, r) })
	for i := 1; len(found) == 0 && i < len(quoted)-1; i += 2 {
		if !strings.Contains(quoted[i], " ") || filepath.IsAbs(quoted[i]) {
			add(quoted[i])
		}
	}
	fields := strings.Split(line, ": ")
	for i, field := range fields {
		words := strings.Fields(field)
		for _, word := range words {
			word = strings.TrimRight(strings.TrimLeft(word, "([<'\"`‘“"), edges)
			isPart := slices.ContainsFunc(found, func(path string) bool { return strings.Contains(path, word) })
			if strings.Contains(word, "/") && !strings.Contains(word, "://") && !isPart {
				add(word)
			}
		}
		// In "tool: cannot create NAME: reason" the name is the last word before the reason.
		if len(found) == 0 && i > 0 && i == len(fields)-2 && len(words) > 0 {
			add(words[len(words)-1])
		}
	}
	return found
}
