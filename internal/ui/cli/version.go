package cli

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	var t terminal
	cmd := newCommand("version", func(context.Context, []string) error {
		built := struct {
			Version string `json:"version"`
			Go      string `json:"go"`
		}{version(), runtime.Version()}
		t.print("colony %s, built with %s", built.Version, built.Go)
		return t.result(built)
	})
	t.addJSONFlag(cmd)
	return cmd
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
