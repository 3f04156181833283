package tool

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

var defaultPorts = map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443", "ssh": "22", "git": "9418", "ftp": "21"}

// endpoint returns the host and port that a line of an error is about, as far as it or a URL
// among the arguments tells.
func endpoint(args []string, line string) (host string, port uint16) {
	found := func(host, port string) (string, uint16) {
		number, _ := strconv.ParseUint(port, 10, 16)
		return host, uint16(number)
	}
	split := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n\"',()", r) })
	}
	for _, word := range split(strings.Join(args, " ")) { // an argument may be a script
		if u, err := url.Parse(word); err == nil && u.Hostname() != "" {
			candidate, number := found(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
			if host == "" || strings.Contains(line, candidate) && !strings.Contains(line, host) {
				host, port = candidate, number
			}
		}
	}
	words := split(line)
	for i := 0; host == "" && i < len(words); i++ {
		word := strings.TrimRight(words[i], ":.")
		if name, number, err := net.SplitHostPort(word); err == nil && strings.ContainsAny(name, ".:") && number != "53" {
			host, port = found(name, number)
		} else if i > 0 && word == "port" && i+1 < len(words) {
			host, port = found(words[i-1], strings.TrimRight(words[i+1], ":."))
		} else if i > 0 && words[i-1] == "host:" {
			host = word
		}
	}
	return host, port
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

// suspects returns the paths that a line of an error may be about: arguments that it repeats,
// else what it quotes; and its words that look like paths.
func suspects(line string, args []string, program string) []string {
	const edges = " \t\r\n:,;.()[]<>'\"`‘’“”"
	var paths []string
	add := func(path string) {
		if path != "" && path != program && len(path) < 4096 && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, arg := range args[:min(len(args), maxSuspects)] {
		if before, after, ok := strings.Cut(line, arg); ok && !strings.HasPrefix(arg, "-") &&
			(before == "" || strings.TrimRight(before, edges) != before) && strings.TrimLeft(after, strings.Replace(edges, ".", "", 1)) != after {
			add(arg)
		}
	}
	quoted := strings.FieldsFunc(" "+line, func(r rune) bool { return strings.ContainsRune("'\"`‘’“”", r) })
	for i := 1; len(paths) == 0 && i < len(quoted)-1; i += 2 {
		if !strings.Contains(quoted[i], " ") || filepath.IsAbs(quoted[i]) {
			add(quoted[i])
		}
	}
	fields := strings.Split(line, ": ")
	for i, field := range fields {
		words := strings.Fields(field)
		for _, word := range words {
			word = strings.TrimRight(strings.TrimLeft(word, "([<'\"`‘“"), edges)
			isPart := slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, word) })
			if strings.Contains(word, "/") && !strings.Contains(word, "://") && !isPart {
				add(word)
			}
		}
		// In "tool: cannot create NAME: reason" the name is the last word before the reason.
		if len(paths) == 0 && i > 0 && i == len(fields)-2 && len(words) > 0 {
			add(words[len(words)-1])
		}
	}
	return paths
}
