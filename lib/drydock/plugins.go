package drydock

import (
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
)

type (
	// Plugin renders the sources that name it, in this process. It needs no
	// policy. Its output is masked like any other, and is never cached.
	Plugin = plugin.Renderer
	// PluginRequest is one source for a [Plugin].
	PluginRequest = plugin.Request
	// PluginRoot is a source and the files that it names.
	PluginRoot = plugin.Root
)
