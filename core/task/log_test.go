package task

import (
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestKeptEventsAreThoseThatWereEmitted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	task := new(Registry).newTask(Spec{TextLimit: 100})
	var emitted []Delta
	for i := range 300 {
		text := strings.Repeat(strconv.Itoa(i)+" ", 1+random.IntN(1<<random.IntN(16)))
		delta := Delta{[]string{"text", "stderr", "thinking"}[random.IntN(3)], text}
		emitted = append(emitted, delta)
		switch delta.Type {
		case "text":
			task.EmitText([]byte(text))
		case "stderr":
			task.emitStderr([]byte(text))
		default:
			task.Emit(delta, len(text), nil)
		}
		from := random.Int64N(int64(len(emitted)))
		progress := task.Progress(from)
		next := from + progress.Missed
		for _, encoded := range progress.Events {
			var entry struct {
				Seq   int64
				Event Delta
			}
			next++
			err := json.Unmarshal(encoded, &entry)
			if err != nil || entry.Seq != next || entry.Event != emitted[next-1] {
				t.Fatalf("event %d is %.100s", next, encoded)
			}
		}
		if len(progress.Events) == 0 || progress.More != (next < int64(len(emitted))) {
			t.Fatalf("from %d of %d: up to %d, more %v", from, len(emitted), next, progress.More)
		}
	}
	if task.Progress(0).Missed == 0 {
		t.Error("no event was dropped")
	}
}

func TestAFloodMakesLittleGarbage(t *testing.T) {
	task := new(Registry).newTask(Spec{TextLimit: 100})
	stream := &characters{emit: task.EmitText}
	data := []byte(strings.Repeat("é", 32<<10))
	split := [][]byte{data[:len(data)-1], data[len(data)-1:]}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range 4000 {
		_, _ = stream.Write(split[i%2])
	}
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 32<<20 {
		t.Errorf("128 MB of output allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}
