#!/bin/sh
# opencode as Colony's agent. docs/reference/agents.md says how to use it.
export OPENCODE_DISABLE_PROJECT_CONFIG=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1
export OPENCODE_CONFIG_CONTENT='{"snapshot": false, "provider": {"anthropic": {"options": {"baseURL": "{env:ANTHROPIC_BASE_URL}/v1"}}}}'
{
	cat
	printf '\nWhen you have finished, write your answer to %s, as JSON that fits this schema:\n' "$COLONY_RESULT"
	cat "$COLONY_RESULT_SCHEMA"
} | opencode run --pure --auto --title Colony --model "anthropic/$COLONY_MODEL"
