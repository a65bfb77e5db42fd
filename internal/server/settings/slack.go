package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/ui/slack"
)

var (
	slackChannel = regexp.MustCompile(`^([CG][A-Z0-9]+)=([\w.-]+/[\w.-]+)$`)
	slackUser    = regexp.MustCompile(`^[UW][A-Z0-9]+$`)
	slackEmoji   = regexp.MustCompile(`^[\pL\pN_+'-]+$`)
)

func (e *environment) readSlack() {
	c := &e.config.Slack
	c.AppToken = e.slackToken("COLONY_SLACK_APP_TOKEN", "xapp-", "COLONY_SLACK_BOT_TOKEN")
	c.BotToken = e.slackToken("COLONY_SLACK_BOT_TOKEN", "xoxb-", "COLONY_SLACK_APP_TOKEN")
	parse(e, "COLONY_SLACK_API_URL", &c.APIURL, webAddress)
	e.readSlackChannels()
	c.Users = e.list("COLONY_SLACK_USERS")
	for _, user := range c.Users {
		if !slackUser.MatchString(user) {
			e.reject("COLONY_SLACK_USERS", "%q is not a member ID such as U012AB3CD", user)
		}
	}
	parse(e, "COLONY_SLACK_REACTION", &c.Reaction, emojiName)
	parse(e, "COLONY_SLACK_HOURLY_LIMIT", &c.HourlyLimit, positive[int])
	parse(e, "COLONY_SLACK_DAILY_BUDGET", &c.DailyBudget, positiveMoney)
	parse(e, "COLONY_SLACK_DRY_RUN", &c.DryRun, trueOrFalse)
}

// slackToken reads one of two tokens that are of no use apart, and easily swapped.
func (e *environment) slackToken(name, prefix, partner string) string {
	token := e.secret(name)
	switch {
	case !e.isSet(name) && e.isSet(partner):
		e.reject(name, "it is not set, though %s is; Slack needs both", e.secretSource(partner))
	case token != "" && !strings.HasPrefix(token, prefix):
		e.reject(e.secretSource(name), "it is not a token that begins with %s", prefix)
	}
	return token
}

func (e *environment) readSlackChannels() {
	const name = "COLONY_SLACK_CHANNELS"
	c := &e.config.Slack
	for _, pair := range e.list(name) {
		switch parts := slackChannel.FindStringSubmatch(pair); {
		case parts == nil:
			e.reject(name, "%q is not a channel ID and a repository, such as C012AB3CD=acme/shop", pair)
		case slices.ContainsFunc(c.Channels, func(known slack.Channel) bool { return known.ID == parts[1] }):
			e.reject(name, "%s is listed twice", parts[1])
		default:
			c.Channels = append(c.Channels, slack.Channel{ID: parts[1], Repo: parts[2]})
		}
	}
}

func emojiName(text string) (string, error) {
	if name := strings.Trim(text, ":"); slackEmoji.MatchString(name) {
		return name, nil
	}
	return "", fmt.Errorf("%q is not the name of one emoji, such as ant", text)
}

func positiveMoney(text string) (money.Amount, error) {
	amount, err := money.Parse(text)
	if err == nil && amount == 0 {
		err = errors.New("it must be above zero")
	}
	return amount, err
}

func trueOrFalse(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return value, nil
}
