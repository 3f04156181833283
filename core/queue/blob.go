package queue

import (
	"context"
	"io"

	"github.com/nats-io/nats.go/jetstream"
)

// chunkSize is well under NATS's default limit of 1 MiB for a message.
const chunkSize = 256 << 10

// blob is data of any size, as messages of one subject.
type blob struct {
	Size   int64    `json:"size"`
	Chunks []uint64 `json:"chunks"`
}

func (l *link) putBlob(on shelf, name string, data io.Reader, size int64) (*blob, error) {
	b := &blob{Size: size}
	buffer := make([]byte, min(size, chunkSize))
	for left := size; left > 0; left -= chunkSize {
		chunk := buffer[:min(left, chunkSize)]
		if _, err := io.ReadFull(data, chunk); err != nil {
			return nil, err
		}
		seq, err := l.put(on, name, chunk)
		if err != nil {
			l.dropBlob(on, b)
			return nil, err
		}
		b.Chunks = append(b.Chunks, seq)
	}
	return b, nil
}

// dropBlob leaves what it cannot delete to the stream's limits.
func (l *link) dropBlob(on shelf, b *blob) {
	if b == nil {
		return
	}
	for _, seq := range b.Chunks {
		_ = l.ask(on, func(ctx context.Context, stream jetstream.Stream) error {
			_ = stream.DeleteMsg(ctx, seq)
			return ctx.Err()
		})
	}
}

func (l *link) openBlob(on shelf, name string, b *blob) *io.SectionReader {
	return io.NewSectionReader(&blobReader{link: l, on: on, name: name, chunks: b.Chunks}, 0, b.Size)
}

// blobReader fetches chunks as they are read, and keeps the last. It is not safe for concurrent use.
type blobReader struct {
	link   *link
	on     shelf
	name   string
	chunks []uint64
	last   *jetstream.RawStreamMsg
}

func (r *blobReader) ReadAt(into []byte, offset int64) (count int, err error) {
	for count < len(into) {
		at := int(offset) + count
		chunk, err := r.chunk(at / chunkSize)
		if err != nil {
			return count, err
		}
		if at%chunkSize >= len(chunk) {
			return count, errMissing
		}
		count += copy(into[count:], chunk[at%chunkSize:])
	}
	return count, nil
}

func (r *blobReader) chunk(number int) ([]byte, error) {
	if number >= len(r.chunks) {
		return nil, errMissing
	}
	if r.last == nil || r.last.Sequence != r.chunks[number] {
		err := r.link.ask(r.on, func(ctx context.Context, stream jetstream.Stream) (err error) {
			r.last, err = stream.GetMsg(ctx, r.chunks[number])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if r.last.Subject != r.on.subject(r.name) { // the stream was made anew, and the number is another's
		return nil, errMissing
	}
	return r.last.Data, nil
}
