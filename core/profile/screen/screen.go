// Package screen takes credentials out of settings. It goes by the names of keys and the look of values,
// and would sooner drop a harmless setting than keep a secret. Each function returns its input unchanged
// where it finds none.
package screen

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// secretName is the end of a key's name, from the word that gives it away.
const secretName = `(?:(?:token|secret|passw|passphrase|cookie|header)[\w-]*|` +
	`pass|pwd|auth|authorization|bearer|credentials?|key(?:.?id|.?data)?)`

const (
	// bareLogin has no scheme before it.
	bareLogin = `(?:^|[\s="'])[\w.%-]+:[^\s/@]+@\w`
	// slashedLogin has a slash in its password, and is told from a port and a path by not being a number.
	slashedLogin = `(?:^|[\s="']|://)[\w.%-]+:\d*[^\s/@\d][^\s@]*@\w`
)

var (
	secretKey = text.Pattern(`(?i)` + secretName + `$`)
	// assignment finds such a key and its value anywhere, as in a command line.
	assignment = text.Pattern(`(?i)([\w.-]*?` + secretName + `)["']?(\s*[=:]\s*|\s+)(\S+)`)
	// takesNextWord tells an option or a variable from a word of a command, such as auth.
	takesNextWord = text.Pattern(`(?i)^-|token|secret|passw|bearer|_`)
	// harmlessValue is empty, a switch, a stand-in, or the name of a variable that holds the secret.
	// A password may start with $ too, so a name without braces must read like one.
	harmlessValue = text.Pattern(`(?i)^["']?(|true|false|yes|no|on|off|[01]|cli2mcp-secret-\w+|\$\{[\w.]+\??\}|` +
		`\$(?-i:[A-Z_]*(?:TOKEN|PASSWORD|PASS|SECRET|KEY|PAT)))["']?[,;]?$`)
	// login is what precedes the host in a URL. Only over ssh is a name alone no secret.
	login       = text.Pattern(`(?i)(\bssh://)[^/\s:]*:[^/\s]*@|(\b(?:[a-z0-9]*(?:[^h\W]|[^s\W]h)|h)://)[^/\s]*@`)
	knownSecret = text.Pattern(`\b(?:gh[pousr]_|github_pat_|glpat-|npm_[A-Za-z0-9]{20}|xox[a-z]-|` +
		`sk-\w{8}|AKIA[A-Z0-9]{12})|` +
		`PRIVATE KEY|` + bareLogin + `|` + slashedLogin)
	longWord = text.Pattern(`[A-Za-z0-9+]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// Screen knows the keys that hold credentials in one program's settings, besides the usual ones.
type Screen struct {
	SecretKeys []string
}

var (
	// standInLogin is a URL's login, and standIn a value, that the proxy will swap a secret into.
	standInLogin = text.Pattern(`://(?:[\w.-]*:)?cli2mcp-secret-\w+@`)
	standIn      = text.Pattern(`(?i:authorization: *)?(?i:(?:bearer|token) +)?cli2mcp-secret-\w+`)
)

// isHarmlessWithStandIns reports whether a text holds stand-ins, and passes a check once they are taken out.
func isHarmlessWithStandIns(text string, passes func(string) bool) bool {
	if !strings.Contains(text, "cli2mcp-secret-") {
		return false
	}
	rest := standIn().ReplaceAllString(standInLogin().ReplaceAllString(text, "://"), "0")
	return rest != text && withoutLogins(rest) == rest && passes(rest)
}

// isSecretKey knows that a signing key is named by its public half.
func (s Screen) isSecretKey(key string) bool {
	return secretKey().MatchString(key) && !isSigningKey(key) || slices.Contains(s.SecretKeys, key)
}

func isSigningKey(key string) bool { return strings.HasSuffix(strings.ToLower(key), "signingkey") }

// Setting returns a value without the logins in its URLs. If it is not safe even then, ok is false.
func (s Screen) Setting(key, value string) (screened string, ok bool) {
	passes := func(rest string) bool {
		_, ok := s.Setting(key, rest)
		return ok
	}
	if isHarmlessWithStandIns(value, passes) {
		return value, true
	}
	if isSigningKey(key) {
		return value, !strings.Contains(value, "PRIVATE KEY")
	}
	if s.isSecretKey(key) {
		return value, harmlessValue().MatchString(value)
	}
	value = withoutLogins(value)
	return value, !s.holdsSecret(value, false)
}

func withoutLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return login().ReplaceAllString(text, "$1$2")
}

// holdsSecret looks through any text. In prose, a word that merely follows "token" is not its value.
func (s Screen) holdsSecret(text string, isProse bool) bool {
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		key := match[1]
		separator := strings.TrimSpace(match[2])
		value := match[3]
		isValue := separator != "" || !isProse && takesNextWord().MatchString(key)
		if isValue && s.isSecretKey(key) && !harmlessValue().MatchString(value) {
			return true
		}
	}
	isRandom := func(word string) bool { return strings.ContainsAny(word, "0123456789") }
	return knownSecret().MatchString(text) || slices.ContainsFunc(longWord().FindAllString(text, -1), isRandom)
}

// Lines screens a file that has one setting to a line: INI, TOML, YAML, or a list of options. What is
// indented under a line that it drops goes too, with its closing bracket.
func (s Screen) Lines(content string) string {
	var kept strings.Builder
	droppedAt := -1
	closing := "" // what ends a dropped value of several lines
	for line := range strings.Lines(content) {
		body := strings.TrimLeft(line, " \t")
		indent := len(line) - len(body)
		if closing != "" {
			if strings.Contains(line, closing) {
				closing = ""
			}
			continue
		}
		if droppedAt >= 0 && indent > droppedAt {
			continue
		}
		if indent == droppedAt && slices.Contains([]string{"}", "},", "]", "],"}, strings.TrimSpace(body)) {
			continue
		}
		droppedAt = -1
		if isHarmlessWithStandIns(strings.TrimSpace(line), func(rest string) bool { return !s.isSecretLine(rest) }) {
			kept.WriteString(line)
			continue
		}
		line = withoutLogins(line)
		if !s.isSecretLine(strings.TrimSpace(line)) {
			kept.WriteString(line)
			continue
		}
		droppedAt = indent
		for _, quotes := range []string{`"""`, `'''`} {
			if strings.Count(line, quotes) == 1 {
				closing = quotes
			}
		}
	}
	return kept.String()
}

var firstSetting = text.Pattern(`^[#;\s]*(-\w|[^\s=:]+)\s*[=:]?\s*(.*)`)

func (s Screen) isSecretLine(line string) bool {
	isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") || strings.HasPrefix(line, "-- ")
	if match := firstSetting().FindStringSubmatch(line); match != nil {
		key := match[1]
		value := match[2]
		isSecret := slices.Contains(s.SecretKeys, key) || !isComment && s.isSecretKey(key)
		if isSecret && (value == "" || !harmlessValue().MatchString(value)) { // an empty one may go on below
			return true
		}
	}
	return s.holdsSecret(line, isComment)
}

var (
	xmlComment = text.Pattern(`(?s)<!--.*?-->`)
	xmlTag     = text.Pattern(`<([A-Za-z_][\w.:-]*)[^<>]*>`)
	xmlText    = text.Pattern(`(?s)<!\[CDATA\[.*?\]\]>|>[^<>]+|"[^"<>]*"`)
)

// XML empties the elements that hold a credential, and drops the comments that do. With trustComments,
// those are taken for the examples that a program ships.
func (s Screen) XML(content string, trustComments bool) string {
	var kept strings.Builder
	live := xmlComment().ReplaceAllString(content, "")
	screened := s.elements(live)
	if screened != live {
		return screened
	}
	last := 0
	for _, at := range xmlComment().FindAllStringIndex(content, -1) {
		comment := content[at[0]:at[1]]
		if !trustComments && (s.elements(comment) != comment || s.holdsSecret(comment, true)) {
			kept.WriteString(content[last:at[0]])
			last = at[1]
		}
	}
	return kept.String() + content[last:]
}

func (s Screen) elements(content string) string {
	var kept strings.Builder
	for at := xmlTag().FindStringSubmatchIndex(content); at != nil; at = xmlTag().FindStringSubmatchIndex(content) {
		tag := content[at[0]:at[1]]
		name := content[at[2]:at[3]]
		kept.WriteString(content[:at[1]])
		content = content[at[1]:]
		if !s.isSecretKey(name) || strings.HasSuffix(tag, "/>") {
			continue
		}
		value, _, _ := strings.Cut(content, "</"+name)
		if !harmlessValue().MatchString(strings.TrimSpace(value)) {
			content = content[len(value):]
		}
	}
	return xmlText().ReplaceAllStringFunc(withoutLogins(kept.String()+content), func(text string) string {
		switch {
		case !s.holdsSecret(text, false):
			return text
		case text[0] == '"':
			return `""`
		case text[0] == '>':
			return ">"
		}
		return ""
	})
}
