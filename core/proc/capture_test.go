package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

func TestCaptureKeepsWholeCharactersOfHeadAndTail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := rapid.StringOfN(rapid.SampledFrom([]rune("ab€é😀")), 0, 400, -1).Draw(t, "stream")
		limit := rapid.IntRange(1, 600).Draw(t, "limit")
		capture := NewCapture(limit)
		for chunk := range slices.Chunk([]byte(stream), rapid.IntRange(1, 500).Draw(t, "chunk")) {
			_, _ = capture.Write(chunk)
		}
		output := capture.Output()
		head, tail, cut := strings.Cut(output.Text, fmt.Sprintf("\n[... %d bytes omitted ...]\n", output.Missing))
		kept := len(head) + len(tail)
		if output.Escaped || !utf8.ValidString(output.Text) || cut != (len(stream) > limit) ||
			kept > limit || cut && kept < limit-54 ||
			!strings.HasPrefix(stream, head) || !strings.HasSuffix(stream, tail) ||
			int64(kept)+output.Missing != int64(len(stream)) {
			t.Fatalf("%+v", output)
		}
	})
}

func TestBytesThatAreNotTextCanBeRecovered(t *testing.T) {
	capture := NewCapture(100)
	_, _ = capture.Write([]byte("é\\xff\xff"))
	if output := capture.Output(); !output.Escaped || output.Text != `é\\xff\xff` {
		t.Errorf("%+v", output)
	}
}
