package mcpcc

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Header is mcpcc_annot.h.
//
//go:embed mcpcc_annot.h
var Header string

const (
	annotationSection = ".mcpcc"
	maxAnnotations    = 4 << 20
)

// annotations holds a program's records, in the order of the section.
type annotations struct {
	tools  []toolRecord
	params []paramRecord
}

type toolRecord struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	bundle.Exec
}

type paramRecord struct {
	Tool        string    `json:"tool"`
	Property    string    `json:"property"`
	Long        string    `json:"long"`
	Short       string    `json:"short"`
	Type        valueType `json:"type"`
	Description string    `json:"description"`
	TakesValue  *bool     `json:"takesValue"`
	Repeatable  *bool     `json:"repeatable"`
	Required    *bool     `json:"required"`
}

// parseAnnotations reads a section. It leaves out each record that is not valid, with an error.
func parseAnnotations(section []byte) (found annotations, invalid []error) {
	for record := range bytes.SplitSeq(section, []byte{0}) {
		var err error
		if text, is := bytes.CutPrefix(record, []byte("MCPCC_TOOL:")); is {
			found.tools, err = appendRecord(found.tools, text)
		} else if text, is := bytes.CutPrefix(record, []byte("MCPCC_PARAM:")); is {
			found.params, err = appendRecord(found.params, text)
		}
		if err != nil {
			invalid = append(invalid, fmt.Errorf("the annotation %#.100q is ignored: %w", record, err))
		}
	}
	return found, invalid
}

func appendRecord[R interface{ check() error }](records []R, text []byte) ([]R, error) {
	var record R
	err := json.Unmarshal(text, &record)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return records, fmt.Errorf("%s cannot be a JSON %.40s", cmp.Or(field, "it"), mismatch.Value)
	} else if err != nil {
		return records, fmt.Errorf("it is not JSON: %w", err)
	}
	if err := record.check(); err != nil {
		return records, err
	}
	return append(records, record), nil
}

func (r toolRecord) check() error {
	if r.Name == "" {
		return errors.New("it needs a name")
	}
	return nil
}

func (r paramRecord) check() error {
	switch {
	case r.Tool == "" || r.Property == "":
		return errors.New("it needs a tool and a property")
	case !slices.Contains([]valueType{"", booleanType, stringType, integerType, numberType}, r.Type):
		return fmt.Errorf("type is %.40q, not boolean, string, integer or number", r.Type)
	}
	command := spec.Command{Options: []spec.Option{{Names: []string{r.long(), cmp.Or(r.Short, r.long())}}}}
	if command.Check() != nil {
		return errors.New("long and short must each be one word, with its dashes")
	}
	return nil
}

func (r paramRecord) long() string { return cmp.Or(r.Long, "--"+r.Property) }

// annotate overrides what was extracted, field by field. It reports whether any record applied.
func (p *program) annotate(found annotations, note func(string)) (applied bool) {
	selected := func(name string) *toolDraft {
		switch name {
		case p.name:
			p.structured = cmp.Or(p.structured, newStructured(p.name))
			applied = true
			return p.structured
		case p.raw.name:
			applied = true
			return p.raw
		}
		note(fmt.Sprintf("an annotation for %.80q is ignored: the tools are %s and %s", name, p.name, p.raw.name))
		return nil
	}
	for _, record := range found.tools {
		if t := selected(record.Name); t != nil {
			t.title = cmp.Or(record.Title, t.title)
			t.description.fix(record.Description)
			t.exec = bundle.Exec{
				MaxStderrBytes: cmp.Or(record.MaxStderrBytes, t.exec.MaxStderrBytes),
				MaxStdoutBytes: cmp.Or(record.MaxStdoutBytes, t.exec.MaxStdoutBytes),
				TimeoutMs:      cmp.Or(record.TimeoutMs, t.exec.TimeoutMs),
			}
		}
	}
	for _, record := range found.params {
		if t := selected(record.Tool); t != nil {
			if target := t.annotated(record); target != nil {
				target.override(record)
			} else {
				note(fmt.Sprintf("an annotation for %.80q is ignored: %s takes only argv and stdin", record.Property, t.name))
			}
		}
	}
	return applied
}

// annotated returns the property that a record is about, which a structured tool gains if it is new.
func (t *toolDraft) annotated(record paramRecord) *param {
	// A record that spells a flag is about one, even if it is called args.
	if p := find(t.inputs, record.Property); p != nil && record.Long == "" && record.Short == "" {
		return p
	}
	if p := find(t.flags, record.Property); p != nil {
		return p
	}
	if t.isRaw() {
		return nil
	}
	flag := param{long: record.long(), arity: spec.NoValue, kind: booleanType}
	// A second name for a known flag starts from what the program takes.
	if i := slices.IndexFunc(t.flags, func(known *param) bool { return known.long == flag.long }); i >= 0 {
		flag = *t.flags[i]
		flag.required = false
		if flag.fromHelp { // the author's name replaces the one that was guessed
			t.flags = slices.Delete(t.flags, i, i+1)
		}
	}
	return t.addFlag(record.Property, &flag)
}

func (p *param) override(record paramRecord) {
	p.description.fix(record.Description)
	p.fromHelp = false
	if record.Required != nil {
		p.required = *record.Required
	}
	if !p.isFlag() {
		return
	}
	p.long = cmp.Or(record.Long, p.long)
	p.short = cmp.Or(record.Short, p.short)
	if record.Repeatable != nil {
		p.repeat = *record.Repeatable
	}
	takesValue := p.arity != spec.NoValue
	if record.TakesValue != nil {
		takesValue = *record.TakesValue
	} else if record.Type != "" {
		takesValue = record.Type != booleanType
	}
	if !takesValue {
		p.arity = spec.NoValue
		p.kind = booleanType
		return
	}
	if p.arity == spec.NoValue {
		p.arity = spec.RequiredValue
		p.kind = stringType
	}
	p.kind = cmp.Or(record.Type, p.kind)
}
