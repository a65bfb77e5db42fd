# An agent that takes no time. It adds a comment to $EDITED, and says when it was started.
now=$(date +%s%N)
case $COLONY_PHASE in
implement) echo "// $now" >>"$EDITED"; answer='"status":"done"' ;;
review) answer='"verdict":"approve"' ;;
esac
cat >/dev/null
echo "{$answer,\"summary\":\"Started at $now ns.\"}" >"$COLONY_RESULT"
