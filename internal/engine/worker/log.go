package worker

import (
	"context"
	"log/slog"
)

// warningsOnly drops River's account of its own upkeep.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
