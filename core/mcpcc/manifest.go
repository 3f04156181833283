package mcpcc

import (
	"os"
	"runtime"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
)

// manifest says how a bundle came about. Fields are in the order of their keys.
type manifest struct {
	Analysis  analysis  `json:"analysis"`
	Artifacts artifacts `json:"artifacts"`
	Binary    struct {
		Path string `json:"path"`
	} `json:"binary"`
	Compiler       compilerRecord `json:"compiler"`
	Host           hostRecord     `json:"host"`
	LLM            llmRecord      `json:"llm"`
	MCPSpecVersion string         `json:"mcpSpecVersion"`
	MCPCCVersion   string         `json:"mcpccVersion"`
	Timestamp      string         `json:"timestamp"`
}

type analysis struct {
	Extractors              []string `json:"extractors"`
	Notes                   []string `json:"notes"`
	ParamCount              int      `json:"paramCount"`
	StructuredToolGenerated bool     `json:"structuredToolGenerated"`
	UsedLibclang            bool     `json:"usedLibclang"`
}

type compilerRecord struct {
	Argv     []string `json:"argv"`
	CC       string   `json:"cc"`
	ExitCode int      `json:"exitCode"`
}

type hostRecord struct {
	Distro string `json:"distro"`
	OS     string `json:"os"`
}

type llmRecord struct {
	CacheHit        bool           `json:"cacheHit"`
	Error           *string        `json:"error"`
	Mode            driver.LLMMode `json:"mode"`
	Model           string         `json:"model"`
	PromptVersion   string         `json:"promptVersion"`
	Provider        string         `json:"provider"`
	UsedPlaceholder bool           `json:"usedPlaceholder"`
}

func thisHost() hostRecord {
	host := hostRecord{Distro: "unknown", OS: runtime.GOOS}
	release, _ := os.ReadFile("/etc/os-release")
	for line := range strings.Lines(string(release)) {
		if name, found := strings.CutPrefix(line, "PRETTY_NAME="); found {
			host.Distro = strings.Trim(name, "\"'\n")
		}
	}
	return host
}
