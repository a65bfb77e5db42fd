package intake

import (
	"context"
	"time"

	"github.com/robfig/cron/v3"

	"colony.example/colony/internal/run"
)

// ticksPerRead spaces out the readings of the settings, each of which costs two requests for every repository.
const ticksPerRead = 60

// RunSchedules starts the proposals that repositories' settings ask for, until ctx ends.
func (in *Intake) RunSchedules(ctx context.Context, tick time.Duration) {
	var schedules map[run.Repo]cron.Schedule
	for ticks, untilRead := time.Tick(tick), 0; ; untilRead-- {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if untilRead <= 0 {
			if found, err := in.schedules(ctx); err == nil {
				schedules, untilRead = found, ticksPerRead
			} else if ctx.Err() == nil {
				in.Log.Warn("looking for schedules", "error", err)
			}
		}
		for repo, schedule := range schedules {
			if err := in.Store.ProposeIfDue(ctx, repo.ID, schedule.Next); err != nil && ctx.Err() == nil {
				in.Log.Error("starting a proposal", "repository", repo.String(), "error", err)
			}
		}
	}
}

func (in *Intake) schedules(ctx context.Context) (map[run.Repo]cron.Schedule, error) {
	repos, err := in.Installed(ctx)
	schedules := map[run.Repo]cron.Schedule{}
	for _, repo := range repos {
		if policy, err := in.polledSettings(ctx, repo.Repo).policy(); err != nil {
			in.Log.Warn("looking for a schedule", "repository", repo.String(), "error", err)
		} else if schedule, err := cron.ParseStandard(policy.Schedule); err == nil {
			schedules[repo.Repo] = schedule
		}
	}
	return schedules, err
}
