package tool

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

const (
	maxPart = 1 << 20
	// matchContext is how much of a long line is shown on each side of a match.
	matchContext = 300
	// A short pattern can compile to a large program, so both its length and the searches at once are bounded.
	maxPattern  = 2000
	maxSearches = 4
)

var searches = semaphore.NewWeighted(maxSearches)

type outputRequest struct {
	ID      string `json:"id" about:"The outputId of a result." required:"yes"`
	Stream  string `json:"stream" about:"stdout or stderr. The default is the longer."`
	Offset  int64  `json:"offset" about:"Where to start, in bytes. A negative one counts from the end."`
	Limit   int64  `json:"limit" about:"How many bytes to return (default: as many as fit)."`
	Pattern string `json:"pattern" about:"Return only the lines that match this regular expression."`
}

// OutputTool reads the outputs in a spool.
func OutputTool(name string, kept *spool.Spool) Tool {
	const about = "Reads or searches the whole output of a call whose result was cut."
	t := BuiltIn(name, about, func(ctx context.Context, from Request, r outputRequest) call.Result {
		output, err := kept.Find(from.Caller.User, r.ID)
		if err != nil {
			return failed(err)
		}
		result, err := r.answer(ctx, output)
		if err != nil {
			return failed(err)
		}
		return result
	})
	t.ReadOnly = true
	return t
}

func (r outputRequest) answer(ctx context.Context, output *spool.Output) (result call.Result, err error) {
	stream := &output.Stdout
	if r.Stream == "stderr" || r.Stream == "" && output.Stderr.Total > stream.Total {
		stream = &output.Stderr
	} else if r.Stream != "" && r.Stream != "stdout" {
		return result, errors.New(`key "stream" takes stdout or stderr`)
	}
	data := stream.Reader()
	if r.Offset < 0 {
		r.Offset = max(data.Size()+r.Offset, 0)
	}
	r.Offset = min(r.Offset, data.Size())
	if r.Limit != 0 {
		r.Limit = min(max(r.Limit, 1), maxPart)
	}
	var end int64
	if r.Pattern != "" {
		result, end, err = r.search(ctx, data)
	} else {
		result, end, err = r.part(data)
	}
	result.Note = fmt.Sprintf("Bytes %d to %d of %d.", r.Offset, end, stream.Total)
	if end < data.Size() {
		result.Note += fmt.Sprintf(" Go on with offset %d.", end)
	} else if data.Size() < stream.Total {
		result.Note += " The rest was not kept."
	}
	return result, err
}

func (r outputRequest) part(data *io.SectionReader) (result call.Result, end int64, err error) {
	if image := call.ImageIn(data); image != nil && r.Offset == 0 {
		return call.Result{Text: image.String(), Attachment: image}, data.Size(), nil
	}
	part, err := io.ReadAll(io.NewSectionReader(data, r.Offset, cmp.Or(r.Limit, fit.Room)))
	if r.Limit == 0 {
		part = part[:fit.Largest(len(part), func(length int) bool {
			shown, _ := r.show(part[:length], data.Size())
			return sizeOf(shown) <= fit.Room
		})]
	}
	result, end = r.show(part, data.Size())
	return result, end, err
}

func sizeOf(result call.Result) int {
	if result.Attachment == nil {
		return fit.Size(result.Text)
	}
	return fit.Size(result.Text) + base64.StdEncoding.EncodedLen(len(result.Attachment.Data))
}

// show makes a result of the part at the request's offset, in a stream of that size.
func (r outputRequest) show(part []byte, size int64) (result call.Result, end int64) {
	if whole := proc.WholeCharacters(part); len(whole) > 0 && r.Offset+int64(len(part)) < size {
		part = whole
	}
	end = r.Offset + int64(len(part))
	text := part
	if r.Offset > 0 {
		text = proc.FromCharacter(part)
	}
	result.Text = proc.Escape(text)
	if !utf8.Valid(text) || bytes.ContainsRune(text, 0) {
		uri := fmt.Sprintf("output://%s?offset=%d", r.ID, r.Offset)
		result.Attachment = &call.Attachment{MIMEType: "application/octet-stream", Data: part, URI: uri}
		if !strings.HasPrefix(http.DetectContentType(part), "text/") {
			result.Text = result.Attachment.String()
		}
	}
	return result, end
}

// search returns matching lines as LINE:OFFSET:TEXT. A line longer than the buffer is searched in pieces.
func (r outputRequest) search(ctx context.Context, data *io.SectionReader) (call.Result, int64, error) {
	var result call.Result
	var end int64
	if len(r.Pattern) > maxPattern {
		return result, 0, fmt.Errorf("the pattern is longer than the limit of %d bytes", maxPattern)
	}
	if err := searches.Acquire(ctx, 1); err != nil {
		return result, 0, err
	}
	defer searches.Release(1)
	pattern, err := regexp.Compile(r.Pattern)
	if err != nil {
		return result, 0, fmt.Errorf("the pattern is not valid: %w", err)
	}
	var found strings.Builder
	room := fit.Room
	lines := bufio.NewReaderSize(data, maxPart)
	for number := 1; int64(found.Len()) < cmp.Or(r.Limit, fit.Room) && !errors.Is(err, io.EOF); {
		var line []byte
		line, err = lines.ReadSlice('\n')
		failure := cmp.Or(ctx.Err(), err)
		if failure != nil && !errors.Is(failure, io.EOF) && !errors.Is(failure, bufio.ErrBufferFull) {
			return result, 0, failure
		}
		text := bytes.TrimRight(line, "\r\n")
		if end >= r.Offset && len(line) > 0 && pattern.Match(text) {
			from := max(pattern.FindIndex(text)[0]-matchContext, 0)
			shown := proc.WholeCharacters(proc.FromCharacter(text[from:min(len(text), from+3*matchContext)]))
			match := fmt.Sprintf("%d:%d:%s\n", number, end+int64(from), proc.Escape(shown))
			room -= fit.Size(match)
			if r.Limit == 0 && room < 0 {
				break
			}
			found.WriteString(match)
		}
		end += int64(len(line))
		if err == nil {
			number++
		}
	}
	return call.Result{Text: cmp.Or(found.String(), "No line matches.")}, end, nil
}
