package discover

import (
	"context"
	"time"
)

const (
	// listTime is how long a list waits for subcommands' pages. Some clients give a server a second
	// from its start.
	listTime = 600 * time.Millisecond
	// graceTime spares clients a provisional list just before the whole one.
	graceTime = 30 * time.Millisecond
	// updateTime is the wait before a list that is still filling is published again. It doubles each time.
	updateTime = 2 * time.Second
)

// Watch publishes the model as soon as there is one to serve, and again when it may know better.
// It returns when it has no more to read unasked. The models read on demand until ctx ends.
func (p Program) Watch(ctx context.Context, publish func(Model)) {
	if p.Known != nil {
		publish(p.Outline(ctx))
		return
	}
	stamp := p.Stamp()
	t := p.newTree(ctx)
	release := t.reader.hold()
	defer release()
	t.takesOld.Store(true)
	t.publishWhileListing(publish)
	model, _ := t.model() // it is empty if ctx has ended
	publish(model)
	p.reportUnmatched(model)
	t.publishTable(publish)
	t.takesOld.Store(false)
	switch {
	case t.tookOld.Load():
		if checked, sound := p.recheck(ctx); sound {
			publish(checked)
		}
	case t.probed.Load():
		t.readAhead(unhurried, func() bool { return p.Stamp() == stamp })
	}
}

// publishWhileListing reads the pages that a list needs. If that is slow, it publishes what is known meanwhile.
func (t *tree) publishWhileListing(publish func(Model)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.survey(hurried(), t.forList)
	}()
	due := time.After(listTime)
	// changed is nil until a list is due.
	var changed chan struct{}
	wait := updateTime
	for {
		select {
		case <-done:
			return
		case <-due:
			changed = t.changed
			continue
		case <-t.listable:
		case <-changed:
			if size(*t.known()) > 0 && endsWithin(done, graceTime) {
				return
			}
		}
		if model, ok := t.model(); ok {
			model.Provisional = true
			publish(model)
			changed = nil
			due = time.After(wait)
			wait *= 2
		}
	}
}

func endsWithin(done <-chan struct{}, wait time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(wait):
		return false
	}
}

// recheck reads the list's old pages again. The model is sound if no probe or plugin failed.
func (p Program) recheck(ctx context.Context) (model Model, sound bool) {
	t := p.newTree(ctx)
	t.survey(hurried(), t.forList)
	model, sound = t.model()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, n := range t.forList() {
		sound = sound && n.isRead && (n.page == nil || !n.page.unsound)
	}
	return model, sound
}

// Fill caches the pages that a server lists, so that its first list is whole. It stops after a minute.
func (p Program) Fill(ctx context.Context) {
	if p.Known != nil || p.CacheDir == "" {
		return
	}
	ctx, stop := context.WithTimeout(ctx, aheadTime)
	defer stop()
	t := p.newTree(ctx)
	t.survey(hurried(), t.forList)
	t.addTable()
}
