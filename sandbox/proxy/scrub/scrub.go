// Package scrub takes secrets out of HTTP replies, in the forms in which hosts repeat them.
// What it cannot read, it refuses.
package scrub

import (
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mask"
)

// Secret is a value, which is not empty, and what takes its place.
type Secret struct {
	Value, StandIn string
}

// Scrubber replaces the forms of some secrets.
type Scrubber struct {
	// forms are sorted with the longest first.
	forms  []mask.Pattern
	finder *mask.Finder
}

// minEncoded is the length under which an encoded form would match by chance.
const minEncoded = 8

// New returns a Scrubber for at least one secret.
func New(secrets []Secret) *Scrubber {
	var forms []mask.Pattern
	for _, secret := range secrets {
		for _, text := range spellings(secret.Value) {
			forms = append(forms, mask.Pattern{Text: text, Marker: secret.StandIn})
		}
	}
	return &Scrubber{forms: forms, finder: mask.NewFinder(forms)}
}

func spellings(value string) []string {
	quoted, _ := json.Marshal(value)
	inJSON := string(quoted[1 : len(quoted)-1])
	plainJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	inHex := hex.EncodeToString([]byte(value))
	found := []string{
		inJSON, plainJSON, strings.ReplaceAll(plainJSON, "/", `\/`), html.EscapeString(value),
		url.QueryEscape(value), url.PathEscape(value), strings.ReplaceAll(url.QueryEscape(value), "%2F", "/"),
		inHex, strings.ToUpper(inHex), strings.ToLower(value), strings.ToUpper(value),
		strings.Join(strings.Split(value, ""), "\x00"), // UTF-16, in either byte order
	}
	found = append(found, mask.InsideBase64(value)...)
	found = slices.DeleteFunc(found, func(text string) bool { return len(text) < minEncoded })
	return slices.Compact(slices.Sorted(slices.Values(append(found, value))))
}

// keepingLengths returns a Finder whose stand-ins are cut or padded to the length of what they replace.
func (s *Scrubber) keepingLengths() *mask.Finder {
	forms := slices.Clone(s.forms)
	for i, form := range forms {
		padded := form.Marker + strings.Repeat("*", len(form.Text))
		forms[i].Marker = padded[:len(form.Text)]
	}
	return mask.NewFinder(forms)
}

func (s *Scrubber) text(text string) string {
	clean, _ := s.finder.Replace([]byte(text), true)
	return string(clean)
}
