# An agent that takes no time. Its plan says when it was started.
case $COLONY_PHASE in
plan) answer='"status":"done","title":"Add a line","prd":"Started at '$(date +%s%N)' ns.","tasks":[{"title":"Add a line","detail":"To notes.txt."}]' ;;
implement) date +%s%N >>notes.txt; answer='"status":"done"' ;;
plan-review | review) answer='"verdict":"approve"' ;;
decide) answer='"verdict":"go"' ;;
esac
cat >/dev/null
echo "{${answer:+$answer,}\"summary\":\"Done.\"}" >"$COLONY_RESULT"
