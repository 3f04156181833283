// Package undo records what calls change, and puts it back.
//
// A Journal writes each change to a log before the gate makes it, with the old content of each file
// once. When the call ends, the log is sealed with a fingerprint of all that the call left. Undoing
// reads the log into its net effect, checks that against the files, and only then changes them.
package undo

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// version is that of a call's two files: ID.json, which is a Call, and ID.log.
const version = 1

type limits struct {
	// file and call bound the bytes of old content that are kept, and store those of all calls.
	file, call, store int64
	steps, calls      int
	age               time.Duration
}

var defaultLimits = limits{
	file: 256 << 20, call: 1 << 30, store: 4 << 30,
	steps: 500_000, calls: 1000,
	age: 7 * 24 * time.Hour,
}

// Call describes a call that was recorded.
type Call struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Owner stands for the entry, whose tool alone can undo the call.
	Owner string `json:"owner"`
	// Command is for people to read.
	Command string    `json:"command"`
	Dir     string    `json:"dir"`
	Started time.Time `json:"started"`
	// Ended is zero while the call runs, and if it was cut short.
	Ended   time.Time    `json:"ended,omitzero"`
	Changed changes.List `json:"changed,omitempty"`
	Undone  bool         `json:"undone,omitempty"`
	// AuditLog is the resolved path at which the call was recorded, if any.
	AuditLog string `json:"auditLog,omitempty"`
}

// Store is the folder of a user's journals, which all servers share.
type Store struct {
	dir    string
	limits limits
	// pruned is when the limits were last applied, and added the bytes that have been kept since.
	pruned, added atomic.Int64
}

// Dir returns the folder of the journals, or "" for a user with no home.
func Dir() string { return paths.UserDir("XDG_STATE_HOME", ".local/state", "undo") }

// Open makes the folder if need be, and drops what is past the limits.
func Open(dir string) (*Store, error) {
	if dir == "" {
		return nil, errors.New("there is no home directory to keep the journal in: set XDG_STATE_HOME")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("the journal cannot be kept: %w", err)
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, fmt.Errorf("the journal cannot be kept private: %w", err)
	}
	s := &Store{dir: paths.Resolve(dir), limits: defaultLimits}
	s.prune()
	return s, nil
}

func (s *Store) logPath(id string) string  { return filepath.Join(s.dir, id+".log") }
func (s *Store) callPath(id string) string { return filepath.Join(s.dir, id+".json") }

// create gives a call its id, and returns its log, which is locked until it is released.
func (s *Store) create(call *Call) (*os.File, error) {
	call.Version = version
	call.ID = strings.ToLower(rand.Text()[:12])
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(s.logPath(call.ID), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	tryLock(log)
	if err := s.describe(*call); err != nil {
		log.Close()
		return nil, err
	}
	return log, nil
}

func (s *Store) describe(call Call) error {
	encoded, _ := json.Marshal(call)
	draft := filepath.Join(s.dir, call.ID+".draft")
	if err := os.WriteFile(draft, encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, s.callPath(call.ID))
}

func (s *Store) delete(id string) {
	for _, ending := range []string{".json", ".draft", ".log"} {
		_ = os.Remove(filepath.Join(s.dir, id+ending))
	}
}

var idPattern = regexp.MustCompile(`^[a-z2-7]{12}$`)

func unknown(id string) error {
	return fmt.Errorf("no call has the undoId %.40q: it may have expired, or belong to another tool", id)
}

// Find returns the call that has an id.
func (s *Store) Find(id string) (call Call, err error) {
	if !idPattern.MatchString(id) {
		return call, unknown(id)
	}
	encoded, err := os.ReadFile(s.callPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return call, unknown(id)
	} else if err != nil {
		return call, err
	}
	if json.Unmarshal(encoded, &call) != nil || call.Version != version || call.ID != id {
		return call, fmt.Errorf("the journal of %s is damaged, or was written by another version of cli2mcp", id)
	}
	return call, nil
}

// logs returns the logs, the last to be written first.
func (s *Store) logs() (logs []fs.FileInfo) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".log" {
			continue
		}
		if info, err := entry.Info(); err == nil {
			logs = append(logs, info)
		}
	}
	slices.SortFunc(logs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return logs
}

func idOf(log fs.FileInfo) string { return strings.TrimSuffix(log.Name(), ".log") }

// Calls returns the recorded calls, the newest first.
func (s *Store) Calls() (calls []Call) {
	for _, log := range s.logs() {
		if call, err := s.Find(idOf(log)); err == nil {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return b.Started.Compare(a.Started) })
	return calls
}

// IsBusy reports whether a call is running, or is being undone.
func (s *Store) IsBusy(id string) bool {
	log, err := os.Open(s.logPath(id))
	if err != nil {
		return false
	}
	defer release(log)
	return !tryLock(log)
}

// noteAdded applies the limits now and then, since that looks at every log.
func (s *Store) noteAdded(size int64) {
	if s.added.Add(size) > s.limits.store/64 || time.Since(time.Unix(0, s.pruned.Load())) > 5*time.Second {
		s.prune()
	}
}

// prune drops the oldest calls that are past a limit.
func (s *Store) prune() {
	s.pruned.Store(time.Now().UnixNano())
	s.added.Store(0)
	var total int64
	for i, log := range s.logs() {
		total += log.Size()
		isPast := total > s.limits.store || i >= s.limits.calls || time.Since(log.ModTime()) > s.limits.age
		if isPast && !s.IsBusy(idOf(log)) {
			s.delete(idOf(log))
		}
	}
}
