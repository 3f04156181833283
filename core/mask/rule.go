package mask

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// minLength is that of the shortest value that is masked.
	minLength = 6
	// minWordLength is the same for a value of only letters or only digits.
	minWordLength = 12
)

// These are words of a variable's name.
var (
	secretEndings = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "KEY", "CREDENTIAL", "CREDENTIALS"}
	secretWords   = []string{"PASS", "PWD", "PAT", "AUTH", "AUTHORIZATION", "KEYS", "SECRETS"}
	// openKeys come before KEY where that is no secret.
	openKeys = []string{"PUBLIC", "SORT", "CACHE", "CONFIG", "PARTITION"}
	// aboutSecrets end the name of a fact about a secret.
	aboutSecrets = []string{
		"FILE", "PATH", "DIR", "SOCK", "URL", "URI", "ENDPOINT", "HOST", "NAME", "USER", "USERNAME", "ID", "TYPE",
		"FORMAT", "ALGORITHM", "METHOD", "MODE", "SIZE", "LENGTH", "TTL", "TIMEOUT", "COMMAND", "HELPER",
	}
)

// secretIn returns the part of a variable's value that is a secret, or "".
func secretIn(name, value string) string {
	value = strings.TrimSpace(value)
	if strings.Contains(value, sandbox.StandIn("")) { // the proxy keeps that secret
		return ""
	}
	if password := passwordInURL(value); password != "" {
		return password
	}
	if !isSecretName(name) || isSetting(value) || filepath.IsAbs(value) && paths.Exists(value) {
		return ""
	}
	for _, scheme := range []string{"Bearer ", "Basic "} {
		value = strings.TrimPrefix(value, scheme)
	}
	return value
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isSecretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || slices.Contains(aboutSecrets, words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		if word == "KEY" && i > 0 && slices.Contains(openKeys, words[i-1]) {
			continue
		}
		ends := func(ending string) bool { return strings.HasSuffix(word, ending) }
		if slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, ends) {
			return true
		}
	}
	return false
}

// isSetting recognises a switch or a small number.
func isSetting(value string) bool {
	_, err := strconv.ParseUint(value, 10, 8)
	return err == nil || slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, strings.ToLower(value))
}

func passwordInURL(value string) string {
	address, err := url.Parse(value)
	if err != nil {
		return ""
	}
	password, _ := address.User.Password()
	// Some hosts take a token in the user's place.
	const shortestToken = 20
	if user := address.User.Username(); password == "" && len(user) >= shortestToken && !strings.Contains(user, "@") {
		return user
	}
	return password
}

// isPlain reports whether ordinary output may well hold the value by chance.
func isPlain(value string) bool {
	isWord := strings.TrimFunc(value, unicode.IsLetter) == "" || strings.TrimFunc(value, unicode.IsDigit) == ""
	return len(value) < minLength || isWord && len(value) < minWordLength
}
