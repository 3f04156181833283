package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// CredentialStores are where programs keep logins, relative to the home.
var CredentialStores = []string{
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".config/git/credentials", ".password-store",
	".local/share/keyrings", ".vault-token",
	".aws", ".azure", ".config/gcloud", ".kube", ".docker/config.json", ".terraform.d/credentials.tfrc.json",
	".config/gh/hosts.yml", ".config/glab-cli", ".config/rclone", ".config/helm/registry",
	".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".pgpass", ".my.cnf", ".s3cfg", ".boto", ".oci", ".config/doctl", ".config/op", ".config/sops",
	".bash_history", ".zsh_history", ".local/share/fish/fish_history",
	".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".mozilla", ".config/chromium", ".config/google-chrome",
}

// TouchesStore reports whether a path is, holds or lies in one of the CredentialStores of a home.
func TouchesStore(path, home string) bool {
	return slices.ContainsFunc(CredentialStores, func(name string) bool {
		store := filepath.Join(home, name)
		return paths.Within(path, store) || paths.Within(store, path)
	})
}

// exampleWords mark a .env file that shows the keys and holds no values.
var exampleWords = []string{"example", "examples", "sample", "template", "tpl", "dist", "defaults", "schema"}

// IsEnvName reports whether a file of this name is a .env file, and no example of one.
func IsEnvName(name string) bool {
	words, ok := strings.CutPrefix(paths.Fold(name)+".", ".env.")
	return ok && !slices.ContainsFunc(strings.Split(words, "."), func(word string) bool {
		return slices.Contains(exampleWords, word)
	})
}

// EnvFolders returns the folders whose .env files are secret: the top of each grant, and the calls' directory.
func (p Policy) EnvFolders() (folders []string) {
	for _, rule := range p.Rules {
		if rule.GrantsPath() {
			folders = append(folders, rule.Path)
		}
	}
	if p.Dir != "" && !slices.Contains(folders, p.Dir) {
		folders = append(folders, p.Dir)
	}
	return folders
}

// IsSecret reports whether path is denied by default, because of its name, with no rule that names it.
// A folder called .env is a Python environment.
func (p Policy) IsSecret(path string, isFolder bool) bool {
	secret := p.storeOf(path)
	if secret == "" && !isFolder && IsEnvName(filepath.Base(path)) &&
		slices.Contains(p.EnvFolders(), filepath.Dir(path)) {
		secret = path
	}
	if secret == "" {
		return false
	}
	rule, granted := p.RuleFor(path)
	return granted && rule.Kind != Raw && len(rule.Path) < len(secret)
}

// Names reports whether a rule grants a secret on purpose: that very path, or a part of a credential store.
func (p Policy) Names(path string) bool {
	rule, granted := p.RuleFor(path)
	return granted && (rule.Path == path || p.storeOf(rule.Path) != "")
}

func (p Policy) namesSecret(rule Rule) bool {
	return rule.GrantsPath() && (IsEnvName(filepath.Base(rule.Path)) || p.storeOf(rule.Path) != "")
}

func (p Policy) storeOf(path string) string {
	for _, store := range p.Stores {
		if paths.Within(paths.Fold(path), paths.Fold(store)) {
			return store
		}
	}
	return ""
}
