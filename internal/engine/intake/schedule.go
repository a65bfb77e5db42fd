package intake

import (
	"context"
	"time"

	"github.com/robfig/cron/v3"

	"colony.example/colony/internal/run"
)

// ticksPerSurvey spaces out the readings of the settings, each of which costs two requests for every repository.
const ticksPerSurvey = 60

// KeepSchedules starts the proposals that repositories' settings ask for, until ctx ends.
func (in *Intake) KeepSchedules(ctx context.Context, tick time.Duration) {
	var schedules map[run.Repo]cron.Schedule
	for ticks, untilSurvey := time.Tick(tick), 0; ; untilSurvey-- {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if untilSurvey <= 0 {
			if found, err := in.schedules(ctx); err == nil {
				schedules, untilSurvey = found, ticksPerSurvey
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
		r := request{Intake: in, settings: in.settingsOf(ctx, repo.Repo, true)}
		if policy, err := r.policy(); err != nil {
			in.Log.Warn("looking for a schedule", "repository", repo.String(), "error", err)
		} else if schedule, err := cron.ParseStandard(policy.Schedule); err == nil {
			schedules[repo.Repo] = schedule
		}
	}
	return schedules, err
}
