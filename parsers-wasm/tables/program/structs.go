package program

import "github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"

// record reads the fields of a C struct, all of which here are eight bytes apart.
type record struct {
	*program
	address uint64
	// broken is set by the first field that cannot be read.
	broken bool
}

func (r *record) word(field uint64) uint64 {
	word, ok := r.pointer(r.address + 8*field)
	r.broken = r.broken || !ok || !r.spend(4)
	return word
}

func (r *record) integer(field uint64) int64 { return int64(int32(r.word(field))) }

func (r *record) string(field uint64) string {
	address := r.word(field)
	text, ok := r.text(address)
	r.broken = r.broken || !ok && address != 0 || !r.spend(len(text))
	return text
}

// longOptions reads an array of struct option { name, has_arg, flag, val }.
func (p *program) longOptions(address uint64) (rows []table.Long, ok bool) {
	r := record{program: p, address: address}
	for ; r.word(0) != 0 && !r.broken; r.address += 4 * 8 {
		row := table.Long{Name: r.string(0), HasArg: r.integer(1)}
		if row.HasArg < 0 || row.HasArg > 2 {
			return nil, false
		}
		if r.word(2) == 0 {
			row.Key = r.integer(3)
		}
		rows = append(rows, row)
	}
	return rows, !r.broken
}

// argp reads a struct argp { options, parser, args_doc, doc, children }.
func (p *program) argp(address uint64, depth int) (argp table.Argp, complete bool) {
	const maxDepth = 8
	r := record{program: p, address: address}
	argp.ArgsDoc = r.string(2)
	argp.Doc = r.string(3)
	options := r.word(0)
	children := record{program: p, address: r.word(4)}
	if r.broken || depth > maxDepth {
		return table.Argp{}, false
	}
	argp.Options, complete = p.argpOptions(options)
	// The children are an array of struct argp_child { argp, flags, header, group }.
	for ; children.address != 0 && children.word(0) != 0 && !children.broken; children.address += 4 * 8 {
		child, whole := p.argp(children.word(0), depth+1)
		argp.Options = append(argp.Options, child.Options...)
		complete = complete && whole
	}
	return argp, complete && !children.broken
}

// argpOptions reads an array of struct argp_option { name, key, arg, flags, doc, group }.
func (p *program) argpOptions(address uint64) (rows []table.ArgpOption, ok bool) {
	for r := (record{program: p, address: address}); address != 0; r.address += 6 * 8 {
		last := r.word(0) == 0 && r.integer(1) == 0 && r.word(4) == 0 && r.integer(5) == 0
		row := table.ArgpOption{
			Name:   r.string(0),
			Key:    r.integer(1),
			Arg:    r.string(2),
			HasArg: r.word(2) != 0,
			Flags:  r.integer(3),
			Doc:    r.string(4),
		}
		if r.broken {
			return nil, false
		}
		if last {
			break
		}
		rows = append(rows, row)
	}
	return rows, true
}
