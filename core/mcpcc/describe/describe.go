package describe

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/cli2mcp/cli2mcp/core/textfile"
)

// PromptVersion is part of every cache key.
const PromptVersion = "v2"

// KeyVariable is the environment variable that holds the API key.
const KeyVariable = "OPENROUTER_API_KEY"

// ErrNoKey means that nothing is cached and nothing can be asked.
var ErrNoKey = errors.New(KeyVariable + " is not set")

// Client asks a model behind an API that is compatible with OpenRouter's.
type Client struct {
	BaseURL, Key, Model string
	CacheDir            string
}

// Describe returns the descriptions for a summary. Neither they nor an error hold the key.
func (c Client) Describe(ctx context.Context, summary Summary) (texts Texts, cached bool, err error) {
	summary = summary.bounded()
	encoded := summary.encode()
	sum := sha256.Sum256([]byte(PromptVersion + c.Model + encoded))
	entry := filepath.Join(c.CacheDir, "llm", hex.EncodeToString(sum[:])+".json")
	if data, err := textfile.Read(entry, maxReply); err == nil {
		if texts, err := summary.readTexts(string(data)); err == nil {
			return texts, true, nil
		}
	}
	if c.Key == "" {
		return Texts{}, false, ErrNoKey
	}
	reply, err := c.complete(ctx, encoded)
	if err == nil {
		texts, err = summary.readTexts(c.Redact(reply))
	}
	if err != nil {
		return Texts{}, false, errors.New(c.Redact(err.Error()))
	}
	// A cache that cannot be written costs only another request.
	if data, err := json.Marshal(texts); err == nil && os.MkdirAll(filepath.Dir(entry), 0o700) == nil {
		_ = maybe.WriteFile(entry, data, 0o600)
	}
	return texts, false, nil
}

// Redact takes the key out of a text. Local servers are given stand-ins such as "x" or "none",
// which are no secret and are parts of ordinary words.
func (c Client) Redact(text string) string {
	const shortestSecret = 6
	if len(c.Key) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, c.Key, "[redacted]")
}
