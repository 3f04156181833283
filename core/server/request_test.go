package server

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

// FuzzParse holds the reader of messages to what encoding/json finds in the same text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments": {"b":1,"b":[2]} }}`,
		`{ "params" : {"_meta":{"progressToken":"p"}}, "\u0069d" : "x" , "jsonrpc":"2.0"}`,
		`{"jsonrpc":"2.0","id":1,"id":2}`, `{"jsonrpc":"2.0","ID":1}`, `{"id":1,}`, `{"id"}`, `{"id":1]`, `{} {}`, `5`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		r, problem := parse(message, Dialect{})
		var members map[string]json.RawMessage
		isObject := json.Unmarshal(message, &members) == nil && members != nil
		unparsed := problem != nil && problem.Code == mcp.PARSE_ERROR
		if isObject == unparsed {
			t.Fatalf("is an object: %v; fault: %v", isObject, problem)
		}
		if problem != nil {
			if refusal := r.reject(*problem).data; !json.Valid(refusal) {
				t.Fatalf("%s", refusal)
			}
			return
		}
		if id := members["id"]; string(id) != "null" && !bytes.Equal(id, r.id) {
			t.Errorf("the id is %s, not %s", id, r.id)
		}
		var parameters map[string]json.RawMessage
		_ = json.Unmarshal(members["params"], &parameters) // they may be absent
		if !bytes.Equal(parameters["arguments"], r.params.arguments) {
			t.Errorf("the arguments are %s, not %s", parameters["arguments"], r.params.arguments)
		}
	})
}
