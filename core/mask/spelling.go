package mask

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minLineLength is that of a line of a longer value, such as a private key, that is masked on its own.
const minLineLength = 20

// spellings returns the forms in which programs commonly print a value.
func spellings(value string) []string {
	all := slices.Concat([]string{value}, quoted(value), inURLs(value), InsideBase64(value))
	all = append(all, base64.StdEncoding.EncodeToString([]byte(value)))
	all = append(all, base64.RawURLEncoding.EncodeToString([]byte(value)))
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= minLineLength && !strings.Contains(line, " ") {
			all = append(all, line)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

var withoutHTMLEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func quoted(value string) []string {
	encoded, _ := json.Marshal(value)
	plain := withoutHTMLEscapes.Replace(string(encoded))
	forms := []string{
		string(encoded), plain, strings.ReplaceAll(plain, "/", `\/`), strconv.Quote(value), strconv.QuoteToASCII(value),
	}
	for i, form := range forms {
		forms[i] = form[1 : len(form)-1]
	}
	return forms
}

func inURLs(value string) []string {
	query := url.QueryEscape(value)
	strict := strings.ReplaceAll(query, "+", "%20")
	forms := []string{query, strict, strings.ReplaceAll(strict, "%2F", "/"), url.PathEscape(value)}
	forms = append(forms, url.User(value).String())
	return append(forms, lowerEscapes(query), lowerEscapes(strict))
}

func lowerEscapes(escaped string) string {
	parts := strings.Split(escaped, "%")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.ToLower(parts[i][:2]) + parts[i][2:]
	}
	return strings.Join(parts, "%")
}

// InsideBase64 covers a value at each place in a longer text, as in user:password. The characters at its
// two ends depend on its neighbours too, and are left out.
func InsideBase64(value string) (forms []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), value...))
			first := (before*8 + 5) / 6
			end := (before + len(value)) * 8 / 6
			forms = append(forms, encoded[first:end])
		}
	}
	return forms
}
