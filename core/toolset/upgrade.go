package toolset

import (
	"context"
	"os"
	"sync"
	"time"
)

const upgradeInterval = 2 * time.Second

// watchUpgrades calls learn for every program at once, and again for one that has changed, until ctx ends.
func (t Toolbox) watchUpgrades(ctx context.Context, learn func(int, *Program)) {
	var watching sync.WaitGroup
	for i, program := range t {
		watching.Go(func() {
			for ctx.Err() == nil {
				stamp := program.Stamp()
				learn(i, program)
				program.awaitUpgrade(ctx, stamp)
			}
		})
	}
	watching.Wait()
}

// awaitUpgrade returns when the program has another stamp, or ctx has ended.
func (p *Program) awaitUpgrade(ctx context.Context, stamp string) {
	ticker := time.NewTicker(upgradeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		_, err := os.Stat(p.Probes.Path)
		isMidUpgrade := err != nil
		if !isMidUpgrade && p.Stamp() != stamp {
			return
		}
	}
}
