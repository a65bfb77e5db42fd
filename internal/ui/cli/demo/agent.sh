#!/bin/sh
# The demo's agent: a script that keeps the command runner's contract. It makes
# two mistakes on purpose, one for the gates to catch and one for a reviewer.
set -eu

answer() { cat >"$COLONY_RESULT"; }

# split_as replaces the body of Split with standard input.
split_as() {
	body=$(cat)
	head=$(sed '/^func Split/q' bill.go)
	printf '%s\n%s\n}\n' "$head" "$body" >bill.go
}

add_test() { printf '\nfunc %s(t *testing.T) {\n\t%s\n}\n' "$1" "$2" >>bill_test.go; }

handles_refunds() { grep -q TestRefund bill_test.go; }

# think and try say what the agent is doing, as a real one would.
think() { echo "# $*"; }
try() { echo "\$ $*" && { "$@" 2>&1 || true; }; }

prompt=$(cat)
task=$(printf '%s\n' "$prompt" | sed -n '/^## The task$/{n;n;n;p;q;}')
case "$task" in
"Splitting a bill"* | "Share out the remainder"*) ;;
*) . .github/colony/other-tasks.sh ;;
esac

case "$COLONY_PHASE" in
plan-review)
	answer <<-'JSON'
		{"verdict": "approve", "summary": "It names the cause, and one task is enough.", "findings": []}
	JSON
	;;
implement)
	think "Each share is rounded down, so the remainder is lost. I will look for other callers first."
	try grep -n Split bill.go bill_test.go
	add_test TestRemainder 'expect(t, 1001, 334, 334, 333)'
	split_as <<'GO'
	shares := make([]int64, people)
	for i := range shares {
		shares[i] = total / int64(people)
	}
	shares[0] += total % int64(people)
	return shares
GO
	answer <<-'JSON'
		{"status": "done", "title": "Share out the remainder when splitting a bill",
		 "summary": "`Split` rounded every share down and dropped the remainder. It now hands the leftover cents out."}
	JSON
	;;
fix)
	if grep -q 'shares\[0\] +=' bill.go; then
		think "My own test shows it: one person must not get all of the remainder."
		split_as <<'GO'
	shares := make([]int64, people)
	for i := range shares {
		shares[i] = total / int64(people)
		if int64(i) < total%int64(people) {
			shares[i]++
		}
	}
	return shares
GO
		answer <<-'JSON'
			{"status": "done", "title": "Give each person at most one extra cent", "summary": "The first person got the whole remainder."}
		JSON
	else
		think "The reviewer is right. In Go, the remainder of a negative total is negative."
		add_test TestRefund 'expect(t, -1001, -334, -334, -333)'
		split_as <<'GO'
	share, left := total/int64(people), total%int64(people)
	cent := int64(1)
	if total < 0 {
		cent = -1
	}
	shares := make([]int64, people)
	for i := range shares {
		shares[i] = share
		if left != 0 {
			shares[i] += cent
			left -= cent
		}
	}
	return shares
GO
		answer <<-'JSON'
			{"status": "done", "title": "Share out a refund's remainder too", "summary": "A negative remainder is now handed out, with a test.",
			 "lessons": [{"text": "Refunds are negative totals, so arithmetic on amounts needs a test with one.", "path": "bill.go"}]}
		JSON
	fi
	;;
review)
	if handles_refunds; then
		answer <<-'JSON'
			{"verdict": "approve", "summary": "Bills and refunds both add up now, and both are tested.",
			 "criteria": [{"criterion": 1, "met": true, "evidence": "`TestRemainder` and `TestRefund`"}], "findings": [
			  {"path": "bill.go", "line": 5, "severity": "suggestion", "message": "The comment could say that the first people get the extra cents."}]}
		JSON
	else
		answer <<-'JSON'
			{"verdict": "request_changes", "summary": "Bills add up, but refunds do not.", "findings": [
			  {"path": "bill.go", "line": 9, "severity": "blocker", "message": "A refund's remainder is negative, so `Split(-1001, 3)` still loses two cents.",
			   "command": "go test -run AddsUp .", "test_path": "sum_test.go",
			   "test": "package bill\n\nimport \"testing\"\n\nfunc TestAddsUp(t *testing.T) { expect(t, -1001, -334, -334, -333) }\n"}]}
		JSON
	fi
	;;
esac
