package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// Finding is the outcome of one check of a plugin. A nil Err is a pass.
type Finding struct {
	Check string
	Err   error
}

// Test checks a plugin against the protocol, given a request that it should claim.
func Test(ctx context.Context, plugin Plugin, sample sdk.Request) (sdk.Reply, []Finding) {
	type grownRequest struct {
		Before []string `json:"addedLater,omitempty"`
		sdk.Request
	}
	sample.ABI = sdk.ABI
	ask := func(request grownRequest) (sdk.Reply, error) {
		c := startChild(ctx, plugin)
		defer c.close()
		encoded, _ := json.Marshal(request) // it holds only strings and numbers
		header, err := c.ask(encoded, len(encoded) > compileWorth)
		if err != nil {
			return sdk.Reply{}, err
		}
		data, err := c.read(header)
		if err != nil {
			return sdk.Reply{}, err
		}
		reply, _, err := decodeReply(data)
		return reply, err
	}
	reply, err := ask(grownRequest{Request: sample})
	findings := []Finding{{"gives a valid reply", err}}
	if err != nil {
		return reply, findings
	}
	if reply.Confidence == 0 {
		err = errors.New("its confidence is 0")
	}
	findings = append(findings, Finding{"claims the sample", err})

	again, err := ask(grownRequest{Before: []string{"a key from a later version"}, Request: sample})
	if err == nil && !reflect.DeepEqual(again, reply) {
		err = errors.New("its reply changed")
	}
	findings = append(findings, Finding{"ignores an unknown key", err})

	unknownKind := sample
	empty := sample
	unknownKind.Kind = "added-later"
	empty.Input = ""
	for _, foreign := range []struct {
		check   string
		request sdk.Request
	}{{"declines an unknown kind", unknownKind}, {"declines empty input", empty}} {
		other, err := ask(grownRequest{Request: foreign.request})
		if err == nil && other.Confidence > 0 {
			err = fmt.Errorf("its confidence is %v", other.Confidence)
		}
		findings = append(findings, Finding{foreign.check, err})
	}
	return reply, findings
}
