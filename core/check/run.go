package check

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Outcome is what became of one test: it passed if it has neither Failures nor a reason to Skip.
type Outcome struct {
	Test
	Failures []string
	Skip     string
	Duration time.Duration
}

// Run makes a test's calls in order. A test with no assertion passes if they all succeed.
func (t Test) Run(ctx context.Context, tools []tool.Tool) (outcome Outcome) {
	outcome = Outcome{Test: t, Skip: t.skip}
	if t.skip != "" {
		return outcome
	}
	defer func(started time.Time) { outcome.Duration = time.Since(started) }(time.Now())
	fail := func(failure string) {
		if failure != "" {
			outcome.Failures = append(outcome.Failures, failure)
		}
	}
	results := make([]tool.Result, len(t.calls))
	for i, c := range t.calls {
		found, err := tool.Find(tools, cmp.Or(c.tool, tools[0].Name))
		if err != nil && t.Suite != "" && !strings.HasSuffix(c.tool, "_execute") {
			outcome.Skip = "its tool " + c.tool + " belongs to another kind of server"
			return outcome
		} else if err != nil {
			fail(err.Error())
			return outcome
		}
		results[i] = found.Call(ctx, c.arguments)
		fail(unless(len(t.assertions) > 0 || !results[i].IsError, "the call failed: %.300q", results[i].Text))
	}
	for _, a := range t.assertions {
		result := results[max(slices.IndexFunc(t.calls, func(c call) bool { return c.tool == a.tool }), 0)]
		report := tool.Report{ExitCode: -1, Stderr: result.Text}
		if ran, ok := result.Structured.(*tool.Report); ok {
			report = *ran
		} else if !result.IsError {
			report = tool.Report{Stdout: result.Text}
		}
		fail(a.check(result, report))
	}
	return outcome
}

// Count returns how many tests passed, failed and were not run.
func Count(outcomes []Outcome) (passed, failed, skipped int) {
	for _, o := range outcomes {
		if o.Skip != "" {
			skipped++
		} else if len(o.Failures) > 0 {
			failed++
		}
	}
	return len(outcomes) - failed - skipped, failed, skipped
}

// WriteJUnit writes the outcomes as one suite of JUnit XML.
func WriteJUnit(out io.Writer, name string, outcomes []Outcome) error {
	type note struct {
		Message string `xml:"message,attr"`
	}
	type testCase struct {
		Name    string `xml:"name,attr"`
		Class   string `xml:"classname,attr"`
		Time    string `xml:"time,attr"`
		Failure *note  `xml:"failure"`
		Skipped *note  `xml:"skipped"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Skipped  int        `xml:"skipped,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: name, Tests: len(outcomes)}
	_, suite.Failures, suite.Skipped = Count(outcomes)
	for _, o := range outcomes {
		c := testCase{Name: o.Name, Class: cmp.Or(o.Suite, name), Time: fmt.Sprintf("%.3f", o.Duration.Seconds())}
		if o.Skip != "" {
			c.Skipped = &note{o.Skip}
		} else if len(o.Failures) > 0 {
			c.Failure = &note{strings.Join(o.Failures, "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	encoded, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	}
	return err
}
