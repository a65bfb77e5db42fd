package cli

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	var t terminal
	cmd := newCommand("version", func(context.Context, []string) error {
		version := struct {
			Version string `json:"version"`
			Go      string `json:"go"`
		}{Version: "(devel)", Go: runtime.Version()}
		if build, ok := debug.ReadBuildInfo(); ok {
			version.Version = cmp.Or(build.Main.Version, version.Version)
		}
		t.print("colony %s, built with %s", version.Version, version.Go)
		return t.result(version)
	})
	t.addJSONFlag(cmd)
	return cmd
}
