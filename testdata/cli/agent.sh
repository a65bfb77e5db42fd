#!/bin/sh
# The transcripts' agent. Each call adds a line to $WORK/calls. It implements a task by running what follows
# "Do: " in it. A script in $WORK/parts with the name of a phase is run first, and may answer in its place.
work=$(dirname "$0")/.. prompt=$(cat)
echo "$COLONY_PHASE" >>"$work/calls"

answer() { printf '%s\n' "$1" >"$COLONY_RESULT"; exit; }
told() { printf '%s\n' "$prompt" | grep -q "$1"; }
# hang_once never ends the first time, and makes a file to say that it has begun.
hang_once() { [ -e "$work/$1" ] || { : >"$work/$1"; sleep 600; }; }

[ ! -f "$work/parts/$COLONY_PHASE" ] || . "$work/parts/$COLONY_PHASE"
case $COLONY_PHASE in
plan)
	answer '{"status": "done", "title": "Add a note", "summary": "It is small.", "prd": "One new file.", "tasks": [{"title": "Write the note", "detail": "All of it."}]}'
	;;
implement | fix)
	echo "Editing the files"
	sh -c "$(printf '%s\n' "$prompt" | sed -n 's/.*Do: //p' | head -n 1)"
	answer '{"status": "done", "summary": "It is done."}'
	;;
review | plan-review) answer '{"verdict": "approve", "summary": "It does what was asked."}' ;;
decide) answer '{"verdict": "go", "summary": "It is ready."}' ;;
esac
exit 1
