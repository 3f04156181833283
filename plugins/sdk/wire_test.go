package sdk

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

// fill gives every field a value, so that a field added to the model cannot be forgotten here.
func fill(t *rapid.T, value reflect.Value, depth int) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(t, field, depth)
		}
	case reflect.Slice:
		if length := rapid.IntRange(0, 2).Draw(t, "length"); length > 0 && depth < 3 {
			value.Set(reflect.MakeSlice(value.Type(), length, length))
			for i := range length {
				fill(t, value.Index(i), depth+1)
			}
		}
	case reflect.String:
		value.SetString(rapid.OneOf(rapid.String(), rapid.StringMatching(`["\\u\n<😀]*`)).Draw(t, "text"))
	case reflect.Bool:
		value.SetBool(rapid.Bool().Draw(t, "flag"))
	case reflect.Float64:
		value.SetFloat(rapid.Float64Range(0, 1).Draw(t, "confidence"))
	default:
		value.Set(reflect.ValueOf(rapid.Byte().Draw(t, "number")).Convert(value.Type()))
	}
}

func TestRepliesAreReadBackWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent, read Reply
		fill(t, reflect.ValueOf(&sent).Elem(), 0)
		if err := json.Unmarshal(encodeReply(sent), &read); err != nil || !reflect.DeepEqual(read, sent) {
			t.Fatalf("%s: %v", encodeReply(sent), err)
		}
	})
}

func TestRequestsAreReadWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent struct {
			Unknown Reply
			Request
		}
		fill(t, reflect.ValueOf(&sent).Elem(), 0)
		encoded, _ := json.MarshalIndent(sent, "", " ")
		encoded = bytes.ReplaceAll(encoded, []byte("😀"), []byte(`\ud83d\ude00`))
		if read, err := decodeRequest(encoded); err != nil || !reflect.DeepEqual(read, sent.Request) {
			t.Fatalf("%+v, %v", read, err)
		}
	})
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add([]byte(`{"abi":1,"x":[{"a":null}],"path":["\u00e9\""],"input":"\ud83d\ude00","data":"AA=="}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		size := len(input)
		if request, _ := decodeRequest(input); len(request.Input)+len(request.Data) > size {
			t.Errorf("%d bytes grew", size)
		}
	})
}
