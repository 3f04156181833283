package scrub

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mask"
)

// maxGathered is the size up to which a body of known length is read whole, so that its new length can be stated.
const maxGathered = 64 << 10

// UnreadableError says why a reply was withheld.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) + " cannot be scrubbed of the secret" }

// RoundTrip changes a request so that the reply can be scrubbed, and returns that scrubbed.
func (s *Scrubber) RoundTrip(transport http.RoundTripper, request *http.Request) (*http.Response, error) {
	asked := spanOf(request.Header.Get("Range"))
	margin := int64(len(s.forms[0].Text))
	acceptsGzip := strings.Contains(request.Header.Get("Accept-Encoding"), "gzip")
	request.Header.Del("Range")
	request.Header.Set("Accept-Encoding", "identity")
	if asked != nil {
		request.Header.Set("Range", asked.widened(margin))
	} else if acceptsGzip {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body := response.Body
	err = s.reply(response, asked != nil)
	if err == nil && response.StatusCode == http.StatusPartialContent {
		err = asked.narrow(response, margin)
	}
	if err != nil {
		body.Close()
		return nil, err
	}
	return response, nil
}

func (s *Scrubber) reply(response *http.Response, askedForPart bool) error {
	encoding := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ","))
	isEncoded := encoding != "" && encoding != "identity"
	isPart := response.StatusCode == http.StatusPartialContent
	if isPart && (isEncoded || !askedForPart) || response.StatusCode == http.StatusSwitchingProtocols {
		return UnreadableError("a reply with status " + strconv.Itoa(response.StatusCode))
	}
	s.header(response.Header)
	s.header(response.Trailer)
	if response.Body == http.NoBody {
		return nil
	}
	body := &reader{scrubber: s, finder: s.finder, response: response, Closer: response.Body, source: response.Body}
	if isEncoded {
		var err error
		body.source, err = decode(response.Body, encoding)
		if err != nil {
			return err
		}
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
		response.ContentLength = -1
	}
	response.Body = body
	if isPart || response.ContentLength > maxGathered {
		body.finder = s.keepingLengths()
		return nil
	}
	if response.ContentLength < 0 {
		return nil
	}
	whole, err := io.ReadAll(body)
	body.ready = whole
	setLength(response, int64(len(whole)))
	return err
}

func setLength(response *http.Response, length int64) {
	response.ContentLength = length
	response.Header.Set("Content-Length", strconv.FormatInt(length, 10))
}

func decode(body io.Reader, encoding string) (io.Reader, error) {
	switch encoding {
	case "gzip", "x-gzip":
		decoded, err := gzip.NewReader(body)
		if errors.Is(err, io.EOF) { // hosts label an empty body so too
			return http.NoBody, nil
		}
		return decoded, err
	case "deflate": // which hosts send both with and without zlib's header
		buffered := bufio.NewReader(body)
		head, _ := buffered.Peek(2)
		if _, err := zlib.NewReader(bytes.NewReader(head)); errors.Is(err, zlib.ErrHeader) {
			return flate.NewReader(buffered), nil
		}
		return zlib.NewReader(buffered)
	}
	return nil, UnreadableError("a reply in an encoding other than gzip or deflate")
}

// header scrubs each value, and drops a field whose name holds a secret.
func (s *Scrubber) header(header http.Header) {
	for name, values := range header {
		for i, value := range values {
			values[i] = s.text(value)
		}
		for _, form := range s.forms {
			if strings.Contains(strings.ToLower(name), strings.ToLower(form.Text)) {
				delete(header, name)
			}
		}
	}
}

// reader scrubs a body as it arrives. It holds back only what may be the start of a secret, and if the body
// breaks off, that is never passed on.
type reader struct {
	io.Closer
	scrubber *Scrubber
	response *http.Response
	source   io.Reader
	finder   *mask.Finder

	// ready has been scrubbed, and held has not.
	ready, held []byte
	err         error
}

func (r *reader) Read(into []byte) (int, error) {
	for len(r.ready) == 0 && r.err == nil && len(into) > 0 {
		r.fill(into)
	}
	count := copy(into, r.ready)
	r.ready = r.ready[count:]
	if len(r.ready) > 0 {
		r.ready = bytes.Clone(r.ready) // it may lie in the caller's buffer
		return count, nil
	}
	return count, r.err
}

// fill reads once, into buffer if that has room.
func (r *reader) fill(buffer []byte) {
	if len(buffer) <= len(r.held) {
		buffer = make([]byte, 2*len(r.held))
	}
	start := copy(buffer, r.held)
	var count int
	count, r.err = r.source.Read(buffer[start:])
	clean, rest := r.finder.Replace(buffer[:start+count], errors.Is(r.err, io.EOF))
	r.ready = clean
	r.held = append(r.held[:0], rest...)
	if r.err != nil {
		r.scrubber.header(r.response.Trailer)
	}
}
