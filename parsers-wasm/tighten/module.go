package main

import (
	"bytes"
	"encoding/binary"
	"errors"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections that are read or changed.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	codeSection     = 10
	dataSection     = 11
)

type section struct {
	id   byte
	body []byte
}

type function struct {
	// name is empty in a module that was linked with -s.
	name   string
	locals []byte
	code   []instruction
}

// module holds no custom sections, and its code and data only as decoded.
type module struct {
	sections []section
	// imports come before functions in the numbering. Go imports nothing but functions.
	imports   int
	functions []function
	data      []segment
}

func decodeModule(data []byte) (*module, error) {
	rest, isModule := bytes.CutPrefix(data, []byte(header))
	if !isModule {
		return nil, errors.New("it is not a WASM module")
	}
	m := &module{}
	r := &reader{rest: rest}
	for len(r.rest) > 0 {
		s := section{id: r.byte(), body: r.sized()}
		body := &reader{rest: s.body}
		switch s.id {
		case importSection:
			m.imports = body.unsigned()
		case codeSection:
			for count := body.unsigned(); count > 0 && body.err == nil; count-- {
				m.functions = append(m.functions, body.function())
			}
		case dataSection:
			m.data = body.segments()
		case customSection:
			if string(body.sized()) == "name" {
				m.readNames(body)
			}
		}
		if body.err != nil {
			return nil, body.err
		}
		if s.id != customSection {
			m.sections = append(m.sections, s)
		}
	}
	return m, r.err
}

func (m *module) readNames(r *reader) {
	const functionNames = 1
	if r.byte() != functionNames {
		return
	}
	r.unsigned() // the size
	for count := r.unsigned(); count > 0 && r.err == nil; count-- {
		index := r.unsigned() - m.imports
		name := r.sized()
		if index >= 0 && index < len(m.functions) {
			m.functions[index].name = string(name)
		}
	}
}

// add appends an entry to a section that is a list, and returns its place there.
func (m *module) add(id byte, entry ...byte) (index int) {
	for i, s := range m.sections {
		if s.id == id {
			r := &reader{rest: s.body}
			index = r.unsigned()
			m.sections[i].body = append(append(appendUnsigned(nil, index+1), r.rest...), entry...)
		}
	}
	return index
}

func (m *module) addType(params, results []byte) int {
	const functionType = 0x60
	return m.add(typeSection, appendSized(appendSized([]byte{functionType}, params), results)...)
}

// addFunction returns the number by which the function is called.
func (m *module) addFunction(typeIndex int, f function) int {
	m.functions = append(m.functions, f)
	return m.imports + m.add(functionSection, appendUnsigned(nil, typeIndex)...)
}

func (m *module) encode() []byte {
	out := []byte(header)
	for _, s := range m.sections {
		switch s.id {
		case dataSection:
			s.body = appendSegments(nil, m.data)
		case codeSection:
			s.body = appendUnsigned(nil, len(m.functions))
			for _, f := range m.functions {
				s.body = appendSized(s.body, appendCode(bytes.Clone(f.locals), f.code))
			}
		}
		out = appendSized(append(out, s.id), s.body)
	}
	return out
}

// reader gives zeros once it has failed.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	r.rest = nil
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) take(count int) []byte {
	if count < 0 || count > len(r.rest) {
		r.fail(errors.New("it is cut short"))
		return nil
	}
	taken := r.rest[:count:count]
	r.rest = r.rest[count:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (r *reader) sized() []byte { return r.take(r.unsigned()) }

func (r *reader) unsigned() int {
	value, _ := r.number()
	return value
}

func (r *reader) signed() int {
	value, bits := r.number()
	unused := max(64-bits, 0)
	return value << unused >> unused
}

// number reads LEB128, and says how many bits that held.
func (r *reader) number() (value, bits int) {
	for more := true; more; bits += 7 {
		b := r.byte()
		value |= int(b&0x7f) << bits
		more = b >= 0x80
	}
	return value, bits
}

func appendUnsigned(out []byte, value int) []byte { return binary.AppendUvarint(out, uint64(value)) }

func appendSigned(out []byte, value int) []byte {
	for ; value < -64 || value >= 64; value >>= 7 {
		out = append(out, byte(value)|0x80)
	}
	return append(out, byte(value)&0x7f)
}

func appendSized(out, body []byte) []byte { return append(appendUnsigned(out, len(body)), body...) }
