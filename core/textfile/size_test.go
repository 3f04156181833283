package textfile

import (
	"encoding/json"
	"testing"
)

// count returns the objects and nulls in a decoded value, and the members and items.
func count(value any) (size Size) {
	switch value := value.(type) {
	case nil:
		size.Objects++
	case map[string]any:
		size.Objects++
		for _, member := range value {
			size = size.Plus(count(member)).Plus(Size{Values: 1})
		}
	case []any:
		for _, item := range value {
			size = size.Plus(count(item)).Plus(Size{Values: 1})
		}
	}
	return size
}

func FuzzMeasureCoversAllThatIsDecoded(f *testing.F) {
	f.Add([]byte(`{"a\"":[null,{},"\\",[1,2]],"b":{"c":"{,"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		measured := MeasureJSON(data)
		var value any
		if json.Unmarshal(data, &value) != nil {
			return
		}
		if err := count(value).Within(measured); err != nil {
			t.Error(err)
		}
	})
}

func TestTextInAStringIsNotCounted(t *testing.T) {
	text := `["\"{[null,"]`
	if got := MeasureJSON([]byte(text)); got != (Size{Bytes: len(text), Values: 1}) {
		t.Error(got)
	}
}
