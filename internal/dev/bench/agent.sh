# An agent that takes no time. It adds a comment to the file that it is given, and says when it was started.
now=$(date +%s%N)
case $COLONY_PHASE in
implement) echo "// $now" >>"$1"; answer='"status":"done"' ;;
review) answer='"verdict":"approve"' ;;
esac
cat >/dev/null
echo "{$answer,\"summary\":\"Started at $now ns.\"}" >"$COLONY_RESULT"
