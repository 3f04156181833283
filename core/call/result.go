package call

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"
)

// Result answers a call. Text and Structured are each complete, since some clients show only one.
type Result struct {
	Text       string
	Structured any
	// TextOnly keeps Structured from the client.
	TextOnly bool
	// Note follows Text as an item of its own.
	Note       string
	Attachment *Attachment
	IsError    bool
	// Denied is set where the call policy or the sandbox stopped something.
	Denied bool
	// Explanation says what a call lacked, where the sandbox watched it.
	Explanation string
	// Question, if set, stands for the whole result. Nothing has run; call again with the Answer.
	Question *Question
	// Later, which only an immediate tool may set, stands for the whole result.
	Later *Later
}

// Later is a result that takes no memory until there is room to send it.
type Later struct {
	// Wait, if set, returns when the result is due or ctx ends.
	Wait func(ctx context.Context)
	// Make must not block.
	Make func() Result
}

// Refusal answers a call for which nothing ran. It records nothing; see Refuse.
func Refusal(cause error) Result {
	return Result{Text: "Nothing was run: " + cause.Error(), IsError: true}
}

// AlwaysReported is the Shape in which a refusal has a Report too, with exit code -1.
func AlwaysReported(result Result) Result {
	if result.Structured == nil {
		result.Structured = &Report{Stderr: result.Text, ExitCode: -1}
	}
	return result
}

// Attachment is output that is not text: an image, or else a blob with a URI.
type Attachment struct {
	MIMEType, URI string
	Data          []byte
}

func (a *Attachment) String() string {
	return fmt.Sprintf("[%s, %d bytes, attached]", a.MIMEType, len(a.Data))
}

// maxImage keeps a reply under 10 MiB in base64.
const maxImage = 5 << 20

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// ImageIn returns the whole of a stream that is an image of a kind that models can see, or else nil.
func ImageIn(data *io.SectionReader) *Attachment {
	head, _ := io.ReadAll(io.NewSectionReader(data, 0, 512))
	kind := http.DetectContentType(head)
	isText := utf8.Valid(head) && !bytes.ContainsRune(head, 0)
	if data.Size() > maxImage || isText || !slices.Contains(imageTypes, kind) {
		return nil
	}
	image, err := io.ReadAll(io.NewSectionReader(data, 0, data.Size()))
	if err != nil {
		return nil
	}
	return &Attachment{MIMEType: kind, Data: image}
}
