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

// futureRequest is a request as a later version may send it, with a key that this one lacks.
type futureRequest struct {
	AddedLater []string `json:"addedLater,omitempty"`
	sdk.Request
}

// Test checks a plugin against the protocol, given a request that it should claim.
func Test(ctx context.Context, plugin Plugin, sample sdk.Request) (sdk.Reply, []Finding) {
	sample.ABI = sdk.ABI
	reply, err := askOnce(ctx, plugin, futureRequest{Request: sample})
	findings := []Finding{{"gives a valid reply", err}}
	if err != nil {
		return reply, findings
	}
	if reply.Confidence == 0 {
		err = errors.New("its confidence is 0")
	}
	findings = append(findings, Finding{"claims the sample", err})

	again, err := askOnce(ctx, plugin, futureRequest{[]string{"a key from a later version"}, sample})
	if err == nil && !reflect.DeepEqual(again, reply) {
		err = errors.New("its reply changed")
	}
	findings = append(findings, Finding{"ignores an unknown key", err})

	unknownKind := sample
	unknownKind.Kind = "added-later"
	findings = append(findings, Finding{"declines an unknown kind", checkDeclines(ctx, plugin, unknownKind)})

	empty := sample
	empty.Input = ""
	findings = append(findings, Finding{"declines empty input", checkDeclines(ctx, plugin, empty)})
	return reply, findings
}

func checkDeclines(ctx context.Context, plugin Plugin, request sdk.Request) error {
	reply, err := askOnce(ctx, plugin, futureRequest{Request: request})
	if err == nil && reply.Confidence > 0 {
		return fmt.Errorf("its confidence is %v", reply.Confidence)
	}
	return err
}

// askOnce gives the request a host of its own, so that one failed check does not fail the next.
func askOnce(ctx context.Context, plugin Plugin, request futureRequest) (sdk.Reply, error) {
	c := startChild(ctx, plugin)
	defer c.close()
	encoded, _ := json.Marshal(request) // it holds only strings and numbers
	header, err := c.ask(encoded, len(encoded) > compileThreshold)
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
