package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// request is what the server reads of one message. Its values are parts of the message, not copies.
type request struct {
	message []byte
	// id is nil in a notification.
	id         jsontext.Value
	method     mcp.MCPMethod
	isResponse bool
	// result is a response's.
	result jsontext.Value
	params params
	// version is the protocol version that the request states, as those of 2026-07-28 and later do.
	version                                  string
	capabilities, progressToken, traceParent jsontext.Value
}

type params struct {
	name, otherName, arguments, task, taskID, requestID, cursor, notifications, meta jsontext.Value
	requestState, inputResponses, capabilities, protocolVersion                      jsontext.Value
}

// lenient leaves it to later steps to say what is wrong with a call's arguments.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var errNotJSON = errors.New("not JSON")

// parse reads a message. Along with a fault it returns the request's id, if that can be told.
func parse(message []byte, dialect Dialect) (*request, *fault) {
	r := &request{message: message}
	err := r.read(dialect)
	if r.id.Kind() == 'n' {
		r.id = nil
	}
	if r.id != nil && !isID(r.id) {
		r.id = nil
		err = fmt.Errorf("an id is a number or a string, of at most %d bytes", maxID)
	}
	switch {
	case errors.Is(err, errNotJSON):
		return &request{}, &fault{Code: mcp.PARSE_ERROR, Message: "Failed to parse message"}
	case err != nil:
		return r, &fault{Code: mcp.INVALID_REQUEST, Message: "Invalid request: " + err.Error()}
	}
	return r, nil
}

func isID(value jsontext.Value) bool {
	return len(value) <= maxID && (value.Kind() == '"' || value.Kind() == '0')
}

func (r *request) read(dialect Dialect) error {
	var jsonrpc, method, parameters, failure jsontext.Value
	err := readObject(r.message, []member{
		{"jsonrpc", &jsonrpc}, {"id", &r.id}, {"method", &method}, {"params", &parameters},
		{"result", &r.result}, {"error", &failure},
	})
	if err != nil {
		return err
	}
	spelled := textOf(method)
	r.method = mcp.MCPMethod(cmp.Or(dialect.Methods[spelled], spelled))
	r.isResponse = method == nil && (r.result != nil || failure != nil)
	if textOf(jsonrpc) != mcp.JSONRPC_VERSION {
		return errors.New(`"jsonrpc" must be "2.0"`)
	}
	if err := r.readParams(parameters, dialect); err != nil {
		return err
	}
	envelope := len(r.message)
	if r.method == mcp.MethodToolsCall {
		envelope -= len(r.params.arguments)
	}
	if envelope > maxEnvelope {
		return fmt.Errorf("apart from a call's arguments, a message holds at most %d MiB", maxEnvelope>>20)
	}
	return r.readMeta()
}

func (r *request) readParams(parameters jsontext.Value, dialect Dialect) error {
	if isAbsent(parameters) || parameters.Kind() == '[' && r.method != mcp.MethodToolsCall {
		return nil
	}
	if parameters.Kind() != '{' {
		return errors.New(`"params" must be an object`)
	}
	p := &r.params
	wanted := []member{
		{"name", &p.name}, {"arguments", &p.arguments}, {"task", &p.task},
		{"taskId", &p.taskID}, {"requestId", &p.requestID}, {"cursor", &p.cursor},
		{"notifications", &p.notifications}, {"_meta", &p.meta},
		{"requestState", &p.requestState}, {"inputResponses", &p.inputResponses}, {"capabilities", &p.capabilities},
		{"protocolVersion", &p.protocolVersion},
	}
	if dialect.NameKey != "" {
		wanted = append(wanted, member{dialect.NameKey, &p.otherName})
	}
	return readObject(parameters, wanted)
}

func (r *request) readMeta() error {
	if isAbsent(r.params.meta) {
		return nil
	}
	if r.params.meta.Kind() != '{' {
		return errors.New(`"_meta" must be an object`)
	}
	var version, token jsontext.Value
	err := readObject(r.params.meta, []member{
		{mcp.MetaKeyProtocolVersion, &version}, {mcp.MetaKeyClientCapabilities, &r.capabilities},
		{"progressToken", &token}, {"traceparent", &r.traceParent},
	})
	r.version = fmt.Sprintf("%.100s", textOf(version))
	if isID(token) {
		r.progressToken = token
	}
	return err
}

// toolName is the name that a call gives, under either spelling.
func (r *request) toolName() string {
	return cmp.Or(textOf(r.params.name), textOf(r.params.otherName))
}

// isModern reports whether the request is of protocol 2026-07-28 or later, which has no handshake.
func (r *request) isModern() bool { return mcp.IsModernProtocol(r.version) }

func isAbsent(value jsontext.Value) bool { return value == nil || value.Kind() == 'n' }

// textOf returns a JSON string's text, and "" for any other value.
func textOf(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value) // bytes that are not UTF-8 are replaced
	return string(text)
}

// member says where readObject puts the value of a name.
type member struct {
	name  string
	value *jsontext.Value
}

// readObject finds the wanted members, and takes no memory for the others. A wanted name may not come twice or
// in another case, since a proxy in front could take it for another request than the server does.
func readObject(object []byte, wanted []member) error {
	var ambiguity error
	var name string
	isName := true
	err := readValues(object, '{', func(value jsontext.Value) {
		if isName {
			name = textOf(value)
		} else {
			ambiguity = cmp.Or(ambiguity, assign(wanted, name, value))
		}
		isName = !isName
	})
	return cmp.Or(err, ambiguity)
}

func assign(wanted []member, name string, value jsontext.Value) error {
	for _, m := range wanted {
		switch {
		case !strings.EqualFold(name, m.name):
		case name != m.name:
			return fmt.Errorf("member %q is not the defined name %q", name, m.name)
		case *m.value != nil:
			return fmt.Errorf("duplicate member %q", name)
		default:
			*m.value = value
		}
	}
	return nil
}

// readValues visits the elements of an array, or the names and values of an object, as parts of text.
func readValues(text []byte, opening jsontext.Kind, visit func(jsontext.Value)) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenient)
	first, err := decoder.ReadToken()
	if err != nil || first.Kind() != opening {
		return errNotJSON
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil {
			return errNotJSON
		}
		end := int(decoder.InputOffset())
		visit(text[end-len(value) : end : end])
	}
	if _, err := decoder.ReadToken(); err != nil {
		return errNotJSON
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errNotJSON
	}
	return nil
}
