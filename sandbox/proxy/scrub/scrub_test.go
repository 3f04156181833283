package scrub

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

// Values repeat their own start, so that a match which fails hides the beginning of one that holds.
var values = []string{"abc", "abab-abac", "aab/aab+aab=aab-0123456789"}

const standIn = "<S>"

type host func(*http.Request) *http.Response

func (h host) RoundTrip(request *http.Request) (*http.Response, error) { return h(request), nil }

// inPieces gives at most size bytes at each read.
type inPieces struct {
	io.Reader
	size int
}

func (p inPieces) Read(into []byte) (int, error) { return p.Reader.Read(into[:min(len(into), p.size)]) }

func scrubbed(value string, body io.Reader) (string, error) {
	streaming := host(func(*http.Request) *http.Response {
		return &http.Response{Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(body)}
	})
	response, err := New([]Secret{{value, standIn}}).RoundTrip(streaming, &http.Request{Header: http.Header{}})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	return string(got), err
}

func textAround(t *rapid.T, value string) string {
	parts := rapid.SampledFrom([]string{value, value[:len(value)-1], value[:2], value[1:], " ", "some other text"})
	return strings.Join(rapid.SliceOf(parts).Draw(t, "parts"), "")
}

func TestAStreamIsScrubbedWhereverItIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom(values).Draw(t, "value")
		text := textAround(t, value)
		got, err := scrubbed(value, inPieces{strings.NewReader(text), rapid.IntRange(1, 60).Draw(t, "size")})
		if want := strings.ReplaceAll(text, value, standIn); got != want || err != nil {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	})
}

func TestAReadWithBothDataAndAnErrorIsScrubbed(t *testing.T) {
	value := values[2]
	broken := io.MultiReader(strings.NewReader(value+" "+value[:20]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if got, err := scrubbed(value, iotest.DataErrReader(broken)); got != standIn+" " || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARangeIsThatOfTheScrubbedWhole(t *testing.T) {
	value := values[2]
	serving := func(text string) host {
		return func(request *http.Request) *http.Response {
			recorder := httptest.NewRecorder()
			http.ServeContent(recorder, request, "a.txt", time.Time{}, strings.NewReader(text))
			return recorder.Result()
		}
	}
	fetch := func(transport func(*http.Request) (*http.Response, error), part string) string {
		response, err := transport(&http.Request{Method: http.MethodGet, Header: http.Header{"Range": {part}}})
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusPartialContent {
			return fmt.Sprint(response.StatusCode)
		}
		body, _ := io.ReadAll(response.Body)
		return response.Header.Get("Content-Range") + string(body)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := textAround(t, value) + "."
		first := rapid.IntRange(0, len(text)+2).Draw(t, "first")
		length := rapid.IntRange(1, 40).Draw(t, "length")
		part := rapid.SampledFrom([]string{
			fmt.Sprintf("bytes=%d-%d", first, first+length-1), fmt.Sprintf("bytes=%d-", first), fmt.Sprint("bytes=-", length),
		}).Draw(t, "part")
		whole := strings.ReplaceAll(text, value, standIn+strings.Repeat("*", len(value)-len(standIn)))
		scrubbing := func(request *http.Request) (*http.Response, error) {
			return New([]Secret{{value, standIn}}).RoundTrip(serving(text), request)
		}
		want := fetch(serving(whole).RoundTrip, part)
		if got := fetch(scrubbing, part); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzNoValueComesThrough(f *testing.F) {
	f.Add([]byte("abab-ab"), []byte("ac"), uint8(3))
	f.Fuzz(func(t *testing.T, before, after []byte, size uint8) {
		text := bytes.Join([][]byte{before, after}, []byte(values[1]))
		got, err := scrubbed(values[1], inPieces{bytes.NewReader(text), int(size) + 1})
		if strings.Contains(got, values[1]) || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
