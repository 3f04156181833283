package describe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// completion is what is read of the API's answer. OpenRouter sends its 200 before the provider has
// answered, so a failure can stand in the body: at the top, or in the choice.
type completion struct {
	Error   *failure
	Choices [1]struct {
		Message      *message
		Error        *failure
		FinishReason string `json:"finish_reason"`
	}
}

type failure struct {
	// Code is an HTTP status, or a word.
	Code    json.RawMessage
	Message string
}

func parseCompletion(body []byte) (c completion) {
	_ = json.Unmarshal(body, &c) // what does not fit is left empty
	return c
}

// failure returns nil if the answer reports none.
func (c completion) failure() *failure {
	choice := c.Choices[0]
	reported := cmp.Or(c.Error, choice.Error)
	if reported == nil && choice.FinishReason == "error" {
		return &failure{Message: "the provider failed while it answered"}
	}
	return reported
}

// status returns the failure's HTTP status, or 502 if it has none.
func (f *failure) status() int {
	status, err := strconv.Atoi(strings.Trim(string(f.Code), `"`))
	if err != nil {
		return http.StatusBadGateway
	}
	return status
}

// shouldRetry reports whether an answer is a passing failure, and leaves its body to be read again.
// A request that got no answer is not retried: a machine that is offline must not wait at every link.
func shouldRetry(_ context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		return false, nil //nolint:nilerr // the client returns it
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	status := response.StatusCode
	if status == http.StatusOK {
		if err != nil {
			return false, fmt.Errorf("reading the API's answer: %w", err)
		}
		if failed := parseCompletion(body).failure(); failed != nil {
			status = failed.status()
		}
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500, nil
}

// readAnswer returns what the model said. The key is redacted before any text is cut,
// or a part of it could stay.
func (c Client) readAnswer(response *http.Response) (string, error) {
	body, _ := io.ReadAll(response.Body) // shouldRetry has put it in memory
	text := c.Redact(strings.TrimSpace(string(body)))
	answer := parseCompletion(body)
	switch failed := answer.failure(); {
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the API answered %s: %.300q", response.Status, text)
	case len(body) > maxReply:
		return "", fmt.Errorf("the API's answer is larger than the limit of %d MiB", maxReply>>20)
	case failed != nil:
		cause := cmp.Or(c.Redact(failed.Message), text)
		return "", fmt.Errorf("the API reported an error (%d): %.300q", failed.status(), cause)
	case answer.Choices[0].Message == nil:
		return "", fmt.Errorf("the API's answer is not a chat completion: %.300q", text)
	}
	return answer.Choices[0].Message.Content, nil
}
