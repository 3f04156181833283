package mcpcc

import (
	"context"
	"errors"
	"fmt"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/describe"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

const (
	defaultBaseURL = "https://openrouter.ai/api/v1"
	allowNoLLM     = "MCPCC_ALLOW_NO_LLM"
	withoutLLM     = "build with --mcpcc-llm-mode best-effort (or MCPCC_LLM_MODE=best-effort)"
)

// defaultMode requires descriptions of a user who has set a key for them.
func defaultMode() driver.LLMMode {
	if driver.Getenv(describe.KeyVariable, "") == "" {
		return driver.LLMBestEffort
	}
	return driver.LLMRequired
}

func newClient(options *driver.Options, cacheDir string) (describe.Client, error) {
	if options.LLMMode == driver.LLMOff && driver.Getenv(allowNoLLM, "") != "1" {
		return describe.Client{}, errors.New("the LLM mode off needs " + allowNoLLM + "=1: set that, or " + withoutLLM)
	}
	return describe.Client{
		BaseURL: driver.Getenv("MCPCC_OPENROUTER_BASE_URL", defaultBaseURL), Key: driver.Getenv(describe.KeyVariable, ""),
		Model: options.LLMModel, CacheDir: cacheDir,
	}, nil
}

// generateDescriptions fails only in the mode that requires them.
func (l *link) generateDescriptions(ctx context.Context, p *program) (llmRecord, error) {
	record := llmRecord{
		Mode:            l.LLMMode,
		Model:           l.LLMModel,
		PromptVersion:   describe.PromptVersion,
		Provider:        "openrouter",
		UsedPlaceholder: true,
	}
	if l.LLMMode == driver.LLMOff {
		return record, nil
	}
	texts, cached, err := l.llm.Describe(ctx, p.summary())
	switch {
	case err != nil && l.LLMMode == driver.LLMBestEffort:
		record.Error = new(err.Error())
		l.tell("no descriptions are generated: " + err.Error())
		return record, nil
	case errors.Is(err, describe.ErrNoKey):
		return record, fmt.Errorf("%w. Set it to have descriptions generated, or %s to do without", err, withoutLLM)
	case err != nil:
		return record, fmt.Errorf("generating descriptions: %w. To do without, %s", err, withoutLLM)
	}
	for _, t := range p.tools() {
		t.description.suggest(texts.Tools[t.name].ToolDescription)
		for _, param := range t.params() {
			param.description.suggest(texts.Tools[t.name].Params[param.key])
		}
	}
	record.CacheHit = cached
	record.UsedPlaceholder = false
	return record, nil
}

func (p *program) summary() describe.Summary {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	summary := describe.Summary{BinaryName: p.name}
	for _, t := range p.tools() {
		tool := describe.Tool{BinaryName: p.name, ToolName: t.name}
		for _, param := range t.params() {
			guessed := string(param.kind)
			takesValue := param.isFlag() && param.arity != spec.NoValue
			if param.isList() {
				guessed = "array<" + guessed + ">"
			}
			tool.Params = append(tool.Params, describe.Param{
				Property: param.key, Long: orNull(param.long), Short: orNull(param.short), Doc: param.description.words,
				GuessedType: guessed, TakesValue: takesValue, OptionalArg: takesValue,
			})
		}
		summary.Tools = append(summary.Tools, tool)
	}
	return summary
}
