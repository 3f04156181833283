package bridge

// spending is what a result line says of tokens and cost.
type spending struct {
	// Cost and ModelUsage are running totals, subagents included.
	Cost       float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64
	}
	// Usage covers one turn of the main agent.
	Usage *struct {
		Input      int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
}

// tokens counts cached input as input.
type tokens struct{ input, output int64 }

// total returns the tokens of the whole run, given those up to the result before.
func (s spending) total(before tokens) tokens {
	if len(s.ModelUsage) > 0 {
		var sum tokens
		for _, model := range s.ModelUsage {
			sum.input += model.InputTokens + model.CacheReadInputTokens + model.CacheCreationInputTokens
			sum.output += model.OutputTokens
		}
		return tokens{max(sum.input, before.input), max(sum.output, before.output)}
	}
	if turn := s.Usage; turn != nil {
		return tokens{before.input + turn.Input + turn.CacheRead + turn.CacheWrite, before.output + turn.Output}
	}
	return before
}
