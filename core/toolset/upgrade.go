package toolset

import (
	"context"
	"os"
	"time"
)

const upgradeInterval = 2 * time.Second

// watchUpgrades calls learn for every program, and again for one that has changed, until ctx ends.
func (t Toolbox) watchUpgrades(ctx context.Context, learn func(int, *Program)) {
	stamps := make([]string, len(t))
	ticker := time.NewTicker(upgradeInterval)
	defer ticker.Stop()
	for {
		t.each(func(i int, program *Program) {
			_, err := os.Stat(program.Probes.Path)
			isMidUpgrade := err != nil && stamps[i] != ""
			if stamp := program.Stamp(); stamp != stamps[i] && !isMidUpgrade {
				stamps[i] = stamp
				learn(i, program)
			}
		})
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
