# Colony's Slack app. docs/slack.md says how to install it.
display_information:
  name: Colony
  description: Files a message as a GitHub issue, builds it, and answers with the pull request.
features:
  bot_user:
    display_name: Colony
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - reactions:read # the reaction, and the message that it is to
      - chat:write
      - channels:history # to find requests that it missed, and its own message before posting it
      - groups:history # likewise, in private channels
      - users:read # names for the people in a message
      - channels:read # names for the public channels in a message
settings:
  socket_mode_enabled: true
  token_rotation_enabled: false
  event_subscriptions:
    bot_events:
      - app_mention
      - reaction_added
      - message.channels # replies in the thread of a request
      - message.groups
