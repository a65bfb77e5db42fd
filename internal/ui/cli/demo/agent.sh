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

bow_out() {
	answer <<-'JSON'
		{"status": "blocked", "summary": "The demo's agent is a script, and the script ends here. A real agent would now build this."}
	JSON
	exit
}

# The other issues, which `colony demo --serve` adds once the first is merged.
case "$COLONY_PHASE:$(cat)" in
"implement:"*"five cents, or whole units"*) bow_out ;;
"implement:"*"Round the shares"*)
	answer <<-'JSON'
		{"status": "question", "summary": "To what should shares be rounded: five cents, or whole units? And who pays the difference?"}
	JSON
	exit
	;;
"plan:"*"Refuse a bill for nobody"*)
	answer <<-'JSON'
		{"status": "done", "title": "Return no shares for no people", "summary": "`Split` divides by the number of people without looking at it.",
		 "prd": "`Split(total, 0)` returns nil, and so does any number of people below zero.",
		 "tasks": [{"title": "Return no shares for no people", "detail": "In bill.go, with a test in bill_test.go first."}],
		 "acceptance": ["Splitting among no people gives no shares, and no panic."]}
	JSON
	exit
	;;
"decompose:"*)
	part() { printf '{"title": "%s", "depends_on": [%s], "body": "## Requirements\\n- %s.\\n\\n## Acceptance Criteria\\n- A test shows it."}' "$1" "$2" "$1"; }
	answer <<-JSON
		{"status": "done", "summary": "The arithmetic first, and then what uses it.", "issues": [$(part "Work out a tip" ""),
		 $(part "Share the tip out" 1), $(part "Cap the tip" 1), $(part "Show it on the receipt" "2, 3")]}
	JSON
	exit
	;;
"implement:"*) if handles_refunds; then bow_out; fi ;;
esac

case "$COLONY_PHASE" in
plan-review)
	answer <<-'JSON'
		{"verdict": "approve", "summary": "It names the cause, and one task is enough.", "findings": []}
	JSON
	;;
implement)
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
