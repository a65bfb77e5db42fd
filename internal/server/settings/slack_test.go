package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/ui/slack"
)

const slackAppToken, slackBotToken = "xapp" + "-hunter2", "xoxb" + "-hunter2"

func TestSlackSettings(t *testing.T) {
	config, err := variables{
		"COLONY_SLACK_APP_TOKEN": slackAppToken, "COLONY_SLACK_BOT_TOKEN_FILE": file(t, slackBotToken+"\n"),
		"COLONY_SLACK_API_URL": "https://slack.example.com/api/", "COLONY_SLACK_CHANNELS": "C1=acme/shop, G2=acme/.github",
		"COLONY_SLACK_USERS": "U1,W2", "COLONY_SLACK_REACTION": ":+1:",
		"COLONY_SLACK_HOURLY_LIMIT": "3", "COLONY_SLACK_DAILY_BUDGET": "$20", "COLONY_SLACK_DRY_RUN": "true",
	}.read()
	check(t, err)
	want := slack.Settings{
		AppToken: slackAppToken, BotToken: slackBotToken, APIURL: "https://slack.example.com/api",
		Channels: []slack.Channel{{ID: "C1", Repo: "acme/shop"}, {ID: "G2", Repo: "acme/.github"}},
		Users:    []string{"U1", "W2"},
		Reaction: "+1", HourlyLimit: 3, DailyBudget: 20 * money.Dollar, DryRun: true,
	}
	if diff := cmp.Diff(want, config.Slack); diff != "" {
		t.Error(diff)
	}
}

func TestAWrongSlackSettingIsNamed(t *testing.T) {
	for _, c := range []struct{ name, value string }{
		{"COLONY_SLACK_APP_TOKEN", ""},
		{"COLONY_SLACK_APP_TOKEN", slackBotToken},
		{"COLONY_SLACK_BOT_TOKEN", ""},
		{"COLONY_SLACK_CHANNELS", "#general=acme/shop"},
		{"COLONY_SLACK_CHANNELS", "C1=shop"},
		{"COLONY_SLACK_CHANNELS", "C1=acme/shop,C1=acme/site"},
		{"COLONY_SLACK_USERS", "U1,@maintainer"},
		{"COLONY_SLACK_REACTION", "🐜"},
		{"COLONY_SLACK_REACTION", "ant,bee"},
		{"COLONY_SLACK_HOURLY_LIMIT", "0"},
		{"COLONY_SLACK_DAILY_BUDGET", "0"},
		{"COLONY_SLACK_DRY_RUN", "maybe"},
	} {
		set := variables{"COLONY_SLACK_APP_TOKEN": slackAppToken, "COLONY_SLACK_BOT_TOKEN": slackBotToken}
		set[c.name] = c.value
		_, err := set.read()
		if got := fmt.Sprint(err); !strings.HasPrefix(got, c.name+": ") || strings.Contains(got, "hunter2") {
			t.Errorf("%s=%s: got %v", c.name, c.value, err)
		}
	}
}
