// Colony is a self-hosted GitHub App that turns a labelled issue into a tested and reviewed pull request.
package main

import (
	"context"
	"os"

	"colony.example/colony/internal/ui/cli"
)

func main() { os.Exit(cli.Main(context.Background())) }
