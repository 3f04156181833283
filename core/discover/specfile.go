package discover

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const maxSpec = 64 << 20

// ReadSpec reads a model that a person has edited. Unlike a plugin's reply it may hold no unknown
// key, which would be a correction that silently does nothing.
func ReadSpec(path string) (Model, error) {
	data, err := textfile.Read(path, maxSpec)
	if err != nil {
		return Model{}, err
	}
	var model Model
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&model); err == nil {
		if _, after := decoder.Token(); !errors.Is(after, io.EOF) {
			err = errors.New("there is more after the JSON object")
		}
	}
	if err != nil {
		offset := decoder.InputOffset()
		if key, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			offset, err = int64(max(bytes.Index(data, []byte(key)), 0)), errors.New("unknown key "+key)
		}
		return Model{}, textfile.LocateJSON(path, data, offset, err)
	}
	if err := model.Check(); err != nil {
		return Model{}, fmt.Errorf("%s: %w", path, err)
	}
	model.Plugin, model.Format, model.Confidence = path, "spec", 1
	return model, nil
}
