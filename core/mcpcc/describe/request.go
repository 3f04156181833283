package describe

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxReply    = 4 << 20
	connectTime = 5 * time.Second
	replyTime   = 20 * time.Second
	retries     = 3
	firstWait   = 250 * time.Millisecond
	longestWait = 10 * time.Second
)

const (
	instructions = "You document command-line programs for an AI agent that calls them as tools. " +
		"Describe every tool and every parameter in the summary in one plain sentence of 5 to 240 characters. " +
		"State only what the names and docs support. Reply with one JSON object and nothing else."
	formatReminder = `Reply in this form: {"tools":{"<toolName>":{"toolDescription":"...","params":{"<property>":"..."}}}}`
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type completionRequest struct {
	Model          string            `json:"model"`
	Temperature    int               `json:"temperature"`
	ResponseFormat map[string]string `json:"response_format"`
	Messages       []message         `json:"messages"`
}

// complete returns what the model says of an encoded summary.
func (c Client) complete(ctx context.Context, summary string) (string, error) {
	question := "analysis_summary_json:\n" + summary + "\n" + formatReminder
	body, _ := json.Marshal(completionRequest{ // it holds only strings and numbers
		Model: c.Model, ResponseFormat: map[string]string{"type": "json_object"},
		Messages: []message{{"system", instructions}, {"user", question}},
	})
	url := strings.TrimRight(c.BaseURL, "/") + "/chat/completions"
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := newHTTPClient().Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return c.readAnswer(response)
}

func newHTTPClient() *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: &http.Transport{
				Proxy:       http.ProxyFromEnvironment,
				DialContext: (&net.Dialer{Timeout: connectTime}).DialContext,
			},
			Timeout: connectTime + replyTime,
			// The key is for the URL that the user gave, and no other.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: retries, RetryWaitMin: firstWait, RetryWaitMax: longestWait,
		CheckRetry: shouldRetry,
		Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(least, most, attempt, response), most) // Retry-After may say hours
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}
