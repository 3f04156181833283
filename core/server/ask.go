package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/approval"
	"github.com/cli2mcp/cli2mcp/core/call"
)

// A client of 2026-07-28 is answered with the question, and calls again. An older one gets a request of
// the server's, while its call waits.

// questionKey names the one question of a call.
const questionKey = "approval"

// approvalForm has a field since some clients accept an empty form without showing it.
var approvalForm = json.RawMessage(`{"type":"object","properties":{` +
	`"approve":{"type":"boolean","title":"Run it","default":true}}}`)

func formFor(question call.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: question.Text, RequestedSchema: approvalForm}
}

// showsForms reports whether a client's capabilities let it be asked. One that names no mode has forms.
func showsForms(capabilities jsontext.Value) bool {
	var elicitation, form, url jsontext.Value
	if readObject(capabilities, []member{{"elicitation", &elicitation}}) != nil {
		return false
	}
	err := readObject(elicitation, []member{{"form", &form}, {"url", &url}})
	return err == nil && (!isAbsent(form) || isAbsent(url))
}

func (x *exchange) canAsk() bool {
	if x.isModern() {
		return showsForms(x.capabilities)
	}
	return x.from.showsForms()
}

// verdictOf reads the result of an elicitation.
func verdictOf(result jsontext.Value) call.Verdict {
	var action, content, approve jsontext.Value
	if readObject(result, []member{{"action", &action}, {"content", &content}}) != nil {
		return call.Unanswered
	}
	switch mcp.ElicitationResponseAction(textOf(action)) {
	case mcp.ElicitationResponseActionAccept:
		isReadable := isAbsent(content) || readObject(content, []member{{"approve", &approve}}) == nil
		if isReadable && (approve == nil || approve.Kind() == 't') {
			return call.Accepted
		}
		return call.Declined
	case mcp.ElicitationResponseActionDecline:
		return call.Declined
	case mcp.ElicitationResponseActionCancel:
		return call.Dismissed
	}
	return call.Unanswered
}

// answerIn returns the answer that a repeated call brings, or nil.
func (s *Server) answerIn(r *request) *call.Answer {
	if isAbsent(r.params.requestState) {
		return nil
	}
	var response jsontext.Value
	if readObject(r.params.inputResponses, []member{{questionKey, &response}}) != nil {
		response = nil
	}
	return new(s.notary.Redeem(textOf(r.params.requestState), verdictOf(response)))
}

func (s *Server) inputRequired(r *request, question call.Question) reply {
	form := formFor(question)
	form.Mode = mcp.ElicitationModeForm
	requests := mcp.InputRequests{questionKey: mcp.NewElicitationInputRequest(form)}
	result := mcp.NewInputRequiredResult(requests, s.notary.Issue(question))
	s.complete(r, &result.Result)
	result.SetResultType(mcp.ResultTypeInputRequired)
	return r.succeed(result)
}

// ask puts a question to an older client, and waits. The id cannot be guessed, and is good for one answer.
func (s *Server) ask(ctx context.Context, x *exchange, question call.Question) *call.Answer {
	answer := &call.Answer{Verdict: call.Unanswered, Digest: question.Digest}
	if !x.waiting.growTo(1) {
		return answer
	}
	defer x.waiting.release()
	id := rand.Text()
	key := x.from.key(id)
	verdicts := make(chan call.Verdict, 1)
	s.questions.Store(key, verdicts)
	defer s.questions.Delete(key)
	x.from.notify(encode(notification{
		JSONRPC: mcp.JSONRPC_VERSION, ID: id, Method: string(mcp.MethodElicitationCreate), Params: formFor(question),
	}))
	select {
	case answer.Verdict = <-verdicts:
		return answer
	case <-time.After(approval.Lifetime):
	case <-ctx.Done():
	case <-x.from.listening.Done():
		if len(verdicts) > 0 { // it was the last of the input
			answer.Verdict = <-verdicts
			return answer
		}
	}
	x.from.notify(encodeNotification(string(mcp.MethodNotificationCancelled), struct {
		RequestID string `json:"requestId"`
	}{id}))
	return answer
}

// takeResponse hands a client's response to the call that waits for it, if one does.
func (s *Server) takeResponse(from *peer, r *request) {
	if verdicts, waits := s.questions.LoadAndDelete(from.key(textOf(r.id))); waits {
		verdicts.(chan call.Verdict) <- verdictOf(r.result)
	}
}
