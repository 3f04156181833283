package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// answerTime is how long NATS has for one request. After that it counts as down, and nothing else waits for it.
	answerTime = 3 * time.Second
	retryTime  = 250 * time.Millisecond
)

const awayWarning = "NATS cannot be reached; tasks are refused until it can"

var (
	errDown = errors.New("the task queue (NATS) cannot be reached; " +
		"plain calls still work, and tasks will when it is back")
	errMissing  = errors.New("NATS no longer has it")
	errConflict = errors.New("another replica wrote first")
)

// link is the connection to NATS.
type link struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	log     hclog.Logger
	session atomic.Pointer[session]
}

// session lasts from when the streams were found until NATS next fails to answer.
type session struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	streams map[shelf]jetstream.Stream
}

// connect fails if NATS answers and will not do. If it is only away, the link starts without a session.
func (l *link) connect(address *Address) error {
	options := append([]nats.Option{
		nats.Name("cli2mcp"), nats.Timeout(answerTime), nats.FlusherTimeout(answerTime),
		nats.PingInterval(10 * time.Second),
		nats.MaxReconnects(-1), nats.ReconnectWait(retryTime), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // what was refused must not be sent later
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { l.session.Load().end(err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			l.log.Warn("NATS complains", "cause", err)
		}),
	}, address.options...)
	none := newSession()
	none.end(nil)
	l.session.Store(none)
	var err error
	l.conn, err = nats.Connect(address.String(), options...)
	if isAway(err) {
		l.conn, err = nats.Connect(address.String(), append(options, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return err
	}
	l.js, err = jetstream.New(l.conn)
	if err == nil {
		err = l.resume()
	}
	if isAway(err) {
		l.log.Warn(awayWarning, "queue", address.String())
		return nil
	}
	if err != nil {
		l.conn.Close()
	}
	return err
}

func isAway(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op == "dial" || failed.Timeout()
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		const noLeaderYet = 10008
		return refusal.ErrorCode == noLeaderYet
	}
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, errDown) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, io.EOF)
}

func newSession() *session {
	ctx, end := context.WithCancelCause(context.Background())
	return &session{ctx: ctx, end: end, streams: map[shelf]jetstream.Stream{}}
}

// resume starts a session. It makes the streams that are missing, and leaves the others as an operator set them.
func (l *link) resume() error {
	if !l.conn.IsConnected() {
		return errDown
	}
	if l.conn.MaxPayload() < 2*chunkSize {
		return fmt.Errorf("the server's max_payload must be at least %d KiB", 2*chunkSize>>10)
	}
	next := newSession()
	ctx, cancel := context.WithTimeout(next.ctx, answerTime)
	defer cancel()
	for _, config := range streamConfigs() {
		stream, err := l.js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = l.js.CreateStream(ctx, config)
		}
		if errors.Is(err, nats.ErrNoResponders) {
			return errors.New("the server has no JetStream; start it with --jetstream")
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", config.Name, err)
		}
		next.streams[shelf(config.Name)] = stream
	}
	l.session.Store(next)
	return nil
}

func (l *link) isUp() bool { return l.session.Load().ctx.Err() == nil }

// ask makes one request. After errDown, NATS may or may not have done it.
func (l *link) ask(from shelf, request func(context.Context, jetstream.Stream) error) error {
	current := l.session.Load()
	if current.ctx.Err() != nil {
		return errDown
	}
	ctx, cancel := context.WithTimeout(current.ctx, answerTime)
	defer cancel()
	err := request(ctx, current.streams[from])
	if err == nil {
		return nil
	}
	const writeInProgress = 10164
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && !isAway(err) {
		switch refusal.ErrorCode {
		case jetstream.JSErrCodeMessageNotFound:
			return errMissing
		case jetstream.JSErrCodeStreamWrongLastSequence, writeInProgress:
			return errConflict
		case jetstream.JSErrCodeStreamNotFound:
		default:
			return fmt.Errorf("the task queue (NATS) refused: %s", refusal.Description)
		}
	}
	current.end(err)
	return errDown
}

func (l *link) put(on shelf, name string, data []byte, options ...jetstream.PublishOpt) (seq uint64, err error) {
	err = l.ask(on, func(ctx context.Context, _ jetstream.Stream) error {
		stored, err := l.js.Publish(ctx, on.subject(name), data, options...)
		if err == nil {
			seq = stored.Sequence
		}
		return err
	})
	return seq, err
}

// replace fails with errConflict unless the name's last message is the one given, or 0 and there is none.
func (l *link) replace(on shelf, name string, last uint64, data []byte) (uint64, error) {
	return l.put(on, name, data, jetstream.WithExpectLastSequencePerSubject(last))
}

func (l *link) last(on shelf, name string) (message *jetstream.RawStreamMsg, err error) {
	err = l.ask(on, func(ctx context.Context, stream jetstream.Stream) error {
		message, err = stream.GetLastMsgForSubject(ctx, on.subject(name))
		return err
	})
	return message, err
}

func (l *link) state(of shelf) (state jetstream.StreamState, err error) {
	err = l.ask(of, func(ctx context.Context, _ jetstream.Stream) error {
		fresh, err := l.js.Stream(ctx, string(of)) // Info would write to a handle that others read
		if err == nil {
			state = fresh.CachedInfo().State
		}
		return err
	})
	return state, err
}
