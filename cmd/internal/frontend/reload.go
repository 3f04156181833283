package frontend

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// editInterval is how often the files are looked at. An edit counts once it has stood still for as long,
// since half a config may be a weaker one.
const editInterval = 400 * time.Millisecond

const reloadFailed = "the reload failed, so what it would have replaced stays"

// reloads reports whether SIGHUP reloads. Otherwise it means that the terminal is gone, and ends the command.
func (in *Invocation) reloads() bool {
	return in.serves && (in.File != nil || in.Server.HTTP.Address != "")
}

// ServeToolbox serves the config file's programs, or the command line's one.
func (in *Invocation) ServeToolbox(ctx context.Context, name string) error {
	programs, _, err := in.OpenToolbox(0)
	if err == nil {
		err = in.checkUsers(programs)
	}
	if err != nil {
		return err
	}
	in.live = toolset.NewLive(programs)
	return in.Serve(ctx, Service{
		Name: name, Instructions: in.live.Instructions, Tools: in.watchTools, HasTasks: programs.HasTasks(),
	})
}

// watchTools gives a caller with no name no tools where there are users. A task that a replica without users
// has queued has such a caller.
func (in *Invocation) watchTools(ctx context.Context, publish func(tool.Catalog)) {
	hasUsers := in.Server.HTTP.Issuer != "" && in.Server.HTTP.Address != ""
	in.live.Watch(ctx, func(catalog tool.Catalog) {
		publish(func(caller call.Caller) []tool.Tool {
			if hasUsers && caller.User == "" {
				return nil
			}
			return catalog(caller)
		})
	})
}

func (in *Invocation) checkUsers(programs toolset.Toolbox) error {
	if o := in.Server.HTTP; programs.NamesUsers() && o.Address != "" && o.Issuer == "" {
		return errors.New("an entry has users, and one token cannot tell them apart: give --oidc-issuer")
	}
	return nil
}

// watchReloads returns when ctx ends.
func (in *Invocation) watchReloads(ctx context.Context) {
	ticker := time.NewTicker(editInterval)
	defer ticker.Stop()
	last := in.loaded
	for {
		select {
		case <-ctx.Done():
			return
		case <-in.hangUps:
			in.reload(ctx)
		case <-ticker.C:
			isSettled := !slices.ContainsFunc(last, box.Version.IsOutdated)
			last = in.versions()
			if isSettled && slices.ContainsFunc(in.loaded, box.Version.IsOutdated) {
				in.reloadEdit(ctx)
			}
		}
	}
}

func (in *Invocation) catchHangUps() {
	in.hangUps = make(chan os.Signal, 1)
	signal.Notify(in.hangUps, syscall.SIGHUP)
}

func (in *Invocation) versions() []box.Version {
	return box.Versions(in.ConfigFile, in.Server.HTTP.TokenFile)
}

// reloadEdit does not take a config that a call may have written, which would widen the next call's grants.
// It still takes the token, so that the old one ends.
func (in *Invocation) reloadEdit(ctx context.Context) {
	if in.File == nil || !in.live.Current().CanChange(in.File.Path) {
		in.reload(ctx)
		return
	}
	in.loaded = in.versions()
	if err := in.reloadToken(); err != nil {
		in.Host.Log.Error(reloadFailed, "cause", err)
	}
	in.Host.Log.Warn("calls can write the config, so an edit of it is not loaded; check it, and send SIGHUP")
}

// reload takes the token and the programs apart, so that a bad config cannot keep an old token alive.
func (in *Invocation) reload(ctx context.Context) {
	in.loaded = in.versions()
	err := in.reloadToken()
	if in.live != nil {
		err = errors.Join(err, in.reloadPrograms(ctx))
	}
	if err != nil {
		in.Host.Log.Error(reloadFailed, "cause", err)
		return
	}
	in.Host.Log.Info("reloaded")
}

func (in *Invocation) reloadToken() error {
	if in.Server.HTTP.TokenFile == "" || in.Server.HTTP.Address == "" {
		return nil
	}
	token, err := readToken(in.Server.HTTP.TokenFile)
	if err == nil {
		in.token.Store(&token)
	}
	return err
}

func (in *Invocation) reloadPrograms(ctx context.Context) error {
	programs, err := in.reopen()
	if err == nil {
		err = in.checkUsers(programs)
	}
	if err == nil {
		in.live.Replace(ctx, programs)
	}
	return err
}

func (in *Invocation) reopen() (toolset.Toolbox, error) {
	if in.File == nil {
		program, err := in.Open()
		return toolset.Toolbox{program}, err
	}
	file, err := config.Load(in.File.Path, in.commandLine)
	if err != nil {
		return nil, err
	}
	host := in.Host
	host.Mask.Add(file.Variables()...)
	host.Run = file.Server.Run
	host.MaxList = file.Server.MaxList
	fixed := file.Server
	fixed.Run = in.File.Server.Run
	fixed.MaxList = in.File.Server.MaxList
	if !reflect.DeepEqual(fixed, in.File.Server) {
		host.Log.Warn("of the options at the top of the file, only run and max_list change without a restart")
	}
	return toolset.OpenFile(file, host)
}
