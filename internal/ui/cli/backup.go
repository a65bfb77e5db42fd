package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/backup"
	"colony.example/colony/internal/server/settings"
)

func backupCommand() *cobra.Command {
	var t terminal
	cmd := newCommand("backup [FILE]", withMachine(func(ctx context.Context, config server.Config, args []string) error {
		file := time.Now().UTC().Format("colony-20060102-150405.db")
		if len(args) > 0 {
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				file = filepath.Join(args[0], file)
			} else {
				file = args[0]
			}
		}
		if err := backup.Write(ctx, config.Location, file); err != nil {
			return err
		}
		t.print("Wrote %s. `colony restore` reads it.", file)
		if credentials := filepath.Join(config.DataDir, settings.CredentialsFile); exists(credentials) {
			t.print("Keep a copy of %s too, somewhere safe: it has the App's keys.", credentials)
		}
		return t.result(written{file})
	}))
	t.addJSONFlag(cmd)
	return cmd
}

func restoreCommand() *cobra.Command {
	return newCommand("restore FILE", withMachine(func(ctx context.Context, config server.Config, args []string) error {
		err := backup.Restore(ctx, config.Location, args[0])
		if err == nil {
			fmt.Println("Restored. `colony serve` carries on from there.")
		}
		return err
	}))
}

func moveCommand() *cobra.Command {
	return newCommand("move", withMachine(func(ctx context.Context, config server.Config, _ []string) error {
		if config.DatabaseURL == "" {
			return misuse{errors.New("COLONY_DATABASE_URL must name the database to move to")}
		}
		keptAs, err := backup.Move(ctx, config.Location)
		if err == nil {
			fmt.Printf("Moved. Start each server with COLONY_DATABASE_URL. The old database is kept as %s.\n", keptAs)
		}
		return err
	}))
}

func withMachine(do func(context.Context, server.Config, []string) error) action {
	return func(ctx context.Context, args []string) error {
		config, err := machine()
		if err != nil {
			return err
		}
		return do(ctx, config, args)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
