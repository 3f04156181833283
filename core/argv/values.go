package argv

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Member is one key of a call's arguments.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Members lists a call's arguments in their order, without those that are null.
func Members(arguments json.RawMessage) ([]Member, error) {
	if !utf8.Valid(arguments) {
		return nil, errors.New("the arguments are not valid UTF-8")
	}
	arguments = bytes.TrimSpace(arguments)
	if inner, ok := asString(arguments); ok {
		arguments = json.RawMessage(strings.TrimSpace(inner))
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		return nil, nil
	}
	const wanted = "the arguments must be one JSON object"
	decoder := jsontext.NewDecoder(bytes.NewBuffer(arguments), jsontext.AllowDuplicateNames(true))
	if open, _ := decoder.ReadToken(); open.Kind() != '{' {
		return nil, errors.New(wanted)
	}
	var members []Member
	seen := map[string]bool{} // the decoder's own check would also hold every key of every nested object
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", wanted, err)
		}
		member := Member{Key: name.String()}
		if seen[member.Key] {
			return nil, errors.New("a key is given twice; use an array to repeat a flag")
		}
		if len(seen) == maxKeys {
			return nil, errTooManyKeys
		}
		seen[member.Key] = true
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", wanted, err)
		}
		end := int(decoder.InputOffset())
		if value.Kind() != 'n' {
			member.Value = arguments[end-len(value) : end] // the decoder may reuse what it returned
			members = append(members, member)
		}
	}
	if _, err := decoder.ReadToken(); err != nil || decoder.InputOffset() != int64(len(arguments)) {
		return nil, errors.New(wanted)
	}
	return members, nil
}

func asString(value json.RawMessage) (text string, ok bool) {
	if len(value) == 0 || value[0] != '"' {
		return "", false
	}
	if inner := value[1:]; bytes.IndexAny(inner, `"\`) == len(inner)-1 && bytes.HasSuffix(inner, []byte(`"`)) {
		return string(inner[:len(inner)-1]), true // one copy in place of two
	}
	unquoted, err := jsontext.AppendUnquote(make([]byte, 0, len(value)), value)
	return string(unquoted), err == nil
}

func isNumber(value json.RawMessage) bool {
	return value[0] == '-' || value[0] >= '0' && value[0] <= '9'
}

// meansAbsent covers what models send for a property that they do not use.
func meansAbsent(value json.RawMessage) bool {
	return string(value) == `""` || string(value) == `"null"`
}

// asText reads a string, or a number with its digits as they were sent.
func asText(value json.RawMessage) (string, bool) {
	if isNumber(value) {
		return string(value), true
	}
	return asString(value)
}

func asBool(value json.RawMessage) (on, ok bool) {
	word := strings.ToLower(strings.Trim(string(value), `"`))
	return word == "true", word == "true" || word == "false"
}

// asList reads an array, or a string that holds one if inString is set. It stops at the first
// item past maxWords, so the caller must refuse a list that is longer than that.
func asList(value json.RawMessage, inString bool) (items []json.RawMessage, ok bool) {
	if inString {
		if text, isString := asString(value); isString {
			value = json.RawMessage(strings.TrimSpace(text))
		}
	}
	if len(value) == 0 || value[0] != '[' || !json.Valid(value) {
		return nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' && len(items) <= maxWords {
		var item jsontext.Value
		item, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		items = append(items, value[end-len(item):end])
	}
	if err != nil {
		return nil, false
	}
	return items, true
}

func wrongType(key, wanted string, value json.RawMessage) error {
	return fmt.Errorf("key %q takes %s, not %.60s", key, wanted, value)
}

func operands(member Member) ([]string, error) {
	value := member.Value
	const wanted = "an array of strings, one for each argument"
	if meansAbsent(value) {
		return nil, nil
	}
	items, ok := asList(value, true)
	if !ok {
		return nil, wrongType(member.Key, wanted, value)
	}
	if len(items) > maxWords {
		return nil, errTooManyWords
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i], ok = asText(item)
		if !ok {
			return nil, wrongType(member.Key, wanted, item)
		}
	}
	return words, nil
}

// values reads the values of a flag that takes some. Any such flag may be given an array, since
// help rarely says that a flag repeats.
func (p *property) values(value json.RawMessage) ([]string, error) {
	takesAnyText := !p.isNumeric() && !p.isEnum()
	if meansAbsent(value) && !takesAnyText {
		return nil, nil
	}
	if p.isList() && takesAnyText && (string(value) == `"null"` || string(value) == `"[]"`) {
		return nil, fmt.Errorf("key %q takes an array, and %s could mean a value or none: send [%[2]s], "+
			"or leave the key out", p.key, value)
	}
	items, isList := asList(value, p.isList())
	if len(items) > maxWords {
		return nil, errTooManyWords
	}
	// For a flag that takes text, "[1]" is more likely a pattern than an array.
	isLiteral := value[0] == '"' && takesAnyText && p.option.Count <= 1 &&
		slices.ContainsFunc(items, func(item json.RawMessage) bool { return item[0] != '"' })
	if !isList || isLiteral {
		items = []json.RawMessage{value}
	}
	var values []string
	for _, item := range items {
		group, isGroup := asList(item, false)
		if !isGroup || len(group) != p.option.Count {
			group = []json.RawMessage{item}
		}
		for _, member := range group {
			if p.option.Value == spec.OptionalValue && string(member) == "false" && !p.takesTruth() {
				continue
			}
			text, err := p.value(member)
			if err != nil {
				return nil, err
			}
			values = append(values, text)
		}
		if len(values) > maxWords {
			return nil, errTooManyWords
		}
	}
	if count := p.option.Count; count > 1 && len(values)%count != 0 {
		return nil, wrongType(p.key, fmt.Sprintf("an array of %d values (or a multiple, to repeat it)", count), value)
	}
	return values, nil
}

// takesTruth reports whether true and false are values to pass on as words.
func (p *property) takesTruth() bool {
	placeholder := strings.ToLower(p.option.Placeholder)
	listed := p.listed && p.option.Value == spec.RequiredValue // bundles allow any scalar
	hintsAtTruth := strings.Contains(placeholder, "bool") || strings.Contains(placeholder, "false")
	return listed || hintsAtTruth || slices.Contains(p.option.Choices, "false")
}

// wholeNumber spells a number such as 1e3 or 2.0 in digits. It refuses one that would be costly to expand.
func wholeNumber(text string) (digits string, isWhole bool) {
	const maxLength, maxExponentLength = 40, 3
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(text) > maxLength || len(exponent) > maxExponentLength {
		return "", false
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok || !number.IsInt() {
		return "", false
	}
	return number.RatString(), true
}

// value checks one value against the flag's type, and returns its word.
func (p *property) value(value json.RawMessage) (string, error) {
	text, ok := asText(value)
	if literal := string(value); literal == "true" || literal == "false" {
		text = literal
		ok = p.takesTruth()
		if !ok && p.option.Value == spec.OptionalValue {
			return "", nil
		}
	}
	switch {
	case p.isEnum():
		isChosen := func(choice string) bool { return strings.EqualFold(choice, text) }
		if !ok || !slices.ContainsFunc(p.option.Choices, isChosen) {
			return "", wrongType(p.key, "one of "+strings.Join(p.option.Choices, ", "), value)
		}
	case p.isNumeric() && p.option.Type == spec.Integer && isNumber(value) && strings.ContainsAny(text, ".eE"):
		digits, isWhole := wholeNumber(text)
		if !isWhole {
			return "", wrongType(p.key, "a whole number", value)
		}
		return digits, nil
	case p.isNumeric():
		// Programs take more than help admits, such as 10M or +5, so they judge the rest.
		if !ok || !strings.ContainsAny(text, "0123456789") {
			return "", wrongType(p.key, "a number", value)
		}
	case !ok:
		return "", wrongType(p.key, "a string", value)
	}
	return text, nil
}
