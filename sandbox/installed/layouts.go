package installed

import "strings"

// layout is a kind of installation outside the system folders. Where every marker exists under a
// folder, the listed parts of that folder belong to the program. NAME is the program's name.
type layout struct {
	markers, parts []string
}

// withSettings adds the harmless files of /etc to the parts of an installation that has an etc of its own, under root.
func withSettings(root string, parts ...string) []string {
	for _, file := range harmlessFiles {
		if strings.HasPrefix(file, "/etc/") {
			parts = append(parts, root+file)
		}
	}
	return parts
}

// conda is looked for above a program at any depth, since packages keep programs under lib too.
var conda = layout{
	[]string{"conda-meta"},
	withSettings(".", "bin", "sbin", "lib", "lib64", "libexec", "opt", "include", "share", "man", "fonts",
		"ssl", "*-conda-*"),
}

var pixiTrampoline = layout{
	[]string{"bin/trampoline_configuration/NAME.json"},
	[]string{"bin/trampoline_configuration/NAME.json"},
}

// prefixLayouts are looked for in the parent of a program's bin folder.
var prefixLayouts = []layout{
	// A Python virtual environment.
	{[]string{"pyvenv.cfg"}, []string{"pyvenv.cfg", "bin", "lib", "lib64"}},
	// A version manager: pyenv, rbenv, nodenv; asdf, mise.
	{[]string{"shims", "versions"}, []string{"shims", "versions", "version", "bin", "libexec", "plugins", "*env.d"}},
	{[]string{"shims", "installs"}, []string{"shims", "installs", "bin", "lib", "plugins", "../.tool-versions"}},
	// One version under such a manager.
	{[]string{"../../shims", "../../versions"}, []string{"bin", "lib", "libexec", "include", "share"}},
	// Rustup's proxies. The credentials beside them stay out.
	{[]string{"bin/rustup"}, []string{"bin", "../.rustup/toolchains", "../.rustup/settings.toml"}},
	// A Rust toolchain, a Go toolchain, a JDK.
	{[]string{"lib/rustlib"}, []string{"bin", "lib", "libexec"}},
	{[]string{"VERSION", "pkg/tool"}, []string{"VERSION", "go.env", "bin", "lib", "pkg", "src"}},
	{[]string{"release", "lib/modules"}, []string{"release", "bin", "conf", "lib"}},
	// A Homebrew keg.
	{[]string{"INSTALL_RECEIPT.json", "../../../Cellar"}, withSettings("../../..", "../../../Cellar")},
}

// folderLayouts are looked for in the program's own folder.
var folderLayouts = []layout{
	// The .NET host, one of its global tools, and a published application.
	{[]string{"host/fxr", "shared"}, []string{"host", "shared", "sdk", "sdk-manifests", "packs", "templates"}},
	{
		[]string{"../../.dotnet/tools/NAME"},
		[]string{"../../.dotnet/tools/.store", "../../.dotnet/host", "../../.dotnet/shared"},
	},
	{
		[]string{"NAME.runtimeconfig.json"},
		[]string{"NAME.runtimeconfig.json", "NAME.deps.json", "*.dll", "*.so", "runtimes"},
	},
	// A PyInstaller folder.
	{[]string{"_internal/base_library.zip"}, []string{"_internal"}},
}

// languageLibraries names, by the start of an interpreter's name, where it keeps libraries under
// its own prefix or that of a script that it runs, such as ~/.local.
var languageLibraries = map[string][]string{
	"python": {"lib/python[23]*", "lib64/python[23]*"},
	"node":   {"lib/node_modules"},
	"perl":   {"lib/perl5"},
	"ruby":   {"lib/ruby", "gems", "specifications", "extensions"},
}
