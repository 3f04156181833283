package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// ReadSpec reads a model that a person has edited. Unlike a plugin's reply it may hold no unknown
// key, which would be a correction that silently does nothing.
func ReadSpec(path string) (Model, error) {
	data, err := textfile.ReadJSON(path, plugins.MaxModel)
	if err != nil {
		return Model{}, err
	}
	var model Model
	if err := jsonv2.Unmarshal(data, &model, plugins.ModelJSON, jsonv2.RejectUnknownMembers(true)); err != nil {
		return Model{}, locate(path, data, err)
	}
	if err := plugins.CheckModel(&model.Command); err != nil {
		return Model{}, fmt.Errorf("%s: %w", path, err)
	}
	model.Origins = nil
	model.Depth = nil
	model.Plugin = path
	model.Format = "spec"
	model.Confidence = 1
	return model, nil
}

// locate words an error from decoding for a person, with its line.
func locate(path string, data []byte, err error) error {
	fault, isSemantic := errors.AsType[*jsonv2.SemanticError](err)
	if !isSemantic {
		return textfile.LocateJSON(path, data, 0, cmp.Or(json.Unmarshal(data, &struct{}{}), err))
	}
	if errors.Is(err, jsonv2.ErrUnknownName) {
		err = fmt.Errorf("unknown key %.80q", fault.JSONPointer.LastToken())
	} else {
		err = fmt.Errorf("the value at %.200q has the wrong type", fault.JSONPointer)
	}
	return textfile.LocateJSON(path, data, fault.ByteOffset, err)
}
