package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	var t terminal
	cmd := &cobra.Command{
		Use:  "version",
		Args: cobra.NoArgs,
		RunE: func(_ *cobra.Command, _ []string) error {
			version := struct {
				Version string `json:"version"`
				Go      string `json:"go"`
			}{Version: "(devel)", Go: runtime.Version()}
			if build, ok := debug.ReadBuildInfo(); ok {
				version.Version = cmp.Or(build.Main.Version, version.Version)
			}
			t.print("colony %s, built with %s", version.Version, version.Go)
			return failed(result(&t, version))
		},
	}
	t.addJSONFlag(cmd)
	return cmd
}
