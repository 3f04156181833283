package box

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// fileSuffix makes the name of the variable that says which file holds a secret.
	fileSuffix = "_FILE"
	maxSecret  = 16 << 10
	// minConcealed is the length under which a value would be found in other text by chance.
	minConcealed = 8
)

// withheld holds the secrets of every entry. Like the environment that they came from, it is the process's.
var withheld struct {
	sync.Mutex
	values map[string]string
	files  []string
}

// Withhold takes the values of some secrets out of this process's environment, or reads their files.
// No box that is opened afterwards gives them to a call.
func Withhold(credentials []sandbox.Credential) error {
	withheld.Lock()
	defer withheld.Unlock()
	for _, credential := range credentials {
		name := credential.Name
		if withheld.values[name] != "" {
			continue
		}
		value, file, err := readSecret(name)
		if err != nil {
			return fmt.Errorf("--secret %s: %w", credential, err)
		}
		if withheld.values == nil {
			withheld.values = map[string]string{}
		}
		withheld.values[name] = value
		if file != "" {
			// A link may later lead to a new file, while the old one still holds the value that is in use.
			withheld.files = append(withheld.files, slices.Compact([]string{file, paths.Resolve(file)})...)
		}
		forget(name, value)
	}
	return nil
}

// SourceOf returns the variable of the server's from which a credential gets its value.
func SourceOf(credential sandbox.Credential) string {
	if os.Getenv(credential.Name+fileSuffix) != "" {
		return credential.Name + fileSuffix
	}
	return credential.Name
}

func readSecret(name string) (value, file string, err error) {
	value = os.Getenv(name)
	file = os.Getenv(name + fileSuffix)
	if value != "" && file != "" {
		return "", "", fmt.Errorf("the server has both %s and %s; keep one", name, name+fileSuffix)
	}
	if file != "" {
		file, err = paths.Absolute(file)
		if err != nil {
			return "", "", err
		}
		content, err := textfile.Read(file, maxSecret)
		if err != nil {
			return "", "", fmt.Errorf("%s: %w", name+fileSuffix, err)
		}
		value = string(content)
	}
	value = strings.TrimSpace(value)
	switch {
	case value == "" && file != "":
		err = fmt.Errorf("%s is empty", file)
	case value == "":
		err = fmt.Errorf("give the server the value in %s, or a file's path in %s", name, name+fileSuffix)
	case len(value) > maxSecret:
		err = fmt.Errorf("the value is longer than the limit of %d KiB", maxSecret>>10)
	case strings.ContainsFunc(value, unicode.IsControl):
		err = errors.New("the value holds a line break or another control character, which no header can carry")
	}
	return value, file, err
}

// forget takes a secret out of this process's variables, and out of the copy that the system shows of them.
func forget(name, value string) {
	for _, pair := range os.Environ() {
		key, text, _ := strings.Cut(pair, "=")
		if key == name || len(value) >= minConcealed && strings.Contains(text, value) {
			_ = os.Setenv(key, strings.ReplaceAll(text, value, sandbox.StandIn(name)))
			eraseVariable(key)
		}
	}
}

// Conceal returns words with the stand-in wherever one holds a value that is withheld.
func Conceal(words []string) []string {
	withheld.Lock()
	defer withheld.Unlock()
	words = slices.Clone(words)
	for name, value := range withheld.values {
		for i := 0; i < len(words) && len(value) >= minConcealed; i++ {
			words[i] = strings.ReplaceAll(words[i], value, sandbox.StandIn(name))
		}
	}
	return words
}

// withSecrets returns a Config whose credentials have their values, and which gives calls no secret of any entry.
func withSecrets(config Config) (Config, error) {
	if err := Withhold(config.Credentials); err != nil {
		return config, err
	}
	env := sandbox.Environment(Conceal(config.Env))
	withheld.Lock()
	defer withheld.Unlock()
	for name := range withheld.values {
		if env.Has(name) {
			env = env.Without(name).With(name + "=" + sandbox.StandIn(name))
		}
		env = env.Without(name + fileSuffix)
	}
	config.Credentials = slices.Clone(config.Credentials)
	for i, credential := range config.Credentials {
		config.Credentials[i] = credential.Holding(withheld.values[credential.Name])
		env = env.With(credential.Name + "=" + sandbox.StandIn(credential.Name))
	}
	config.Env = env
	config.Hidden = slices.Concat(config.Hidden, withheld.files)
	return config, nil
}

// checkSecretFiles refuses a file that a call could have chosen.
func checkSecretFiles(policy sandbox.Policy) (err error) {
	withheld.Lock()
	defer withheld.Unlock()
	for _, file := range withheld.files {
		err = cmp.Or(err, paths.CheckLinks(file, policy.Untrusted))
	}
	if err != nil {
		return fmt.Errorf("a secret's file: %w", err)
	}
	return nil
}
