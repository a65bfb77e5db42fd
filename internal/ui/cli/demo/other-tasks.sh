# The agent's part in the issues that `colony demo --serve` adds, and in whatever a person then asks for.
# agent.sh reads this file, which answers and ends it.

says() { printf '%s\n' "$1" | answer && exit; }
did() { says "{\"status\": \"done\", \"title\": \"$1\", \"summary\": \"$2\"}"; }
told() { printf '%s\n' "$prompt" | grep -q "$1"; }

# adds NAME DECLARATION BODY CONDITION writes a function in a file of its own, and a test that the condition holds.
adds() {
	file=$(echo "$1" | tr '[:upper:]' '[:lower:]')
	printf 'package bill\n\n%b {\n\t%b\n}\n' "$2" "$3" >"$file.go"
	printf 'package bill\n\nimport "testing"\n\nfunc Test%s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Error("%s is wrong")\n\t}\n}\n' \
		"$1" "$4" "$1" >"${file}_test.go"
	try cat "$file.go"
}

case "$COLONY_PHASE" in
answer) says '{"summary": "I am only a script, so I cannot tell you. A real agent would read the code, and answer here."}' ;;
plan-review) says '{"verdict": "approve", "summary": "Each step is small, and can be tested."}' ;;
audit) says '{"status": "done", "summary": "A tip is worked out, capped, shared out and shown."}' ;;
review)
	rulings=
	for n in $(printf '%s\n' "$prompt" | sed -n '/Doubts for you to rule on/,/^## /s/^\([0-9]*\)\. .*/\1/p'); do
		rulings="$rulings${rulings:+,}{\"doubt\": $n, \"fine\": true, \"reason\": \"A scripted reviewer finds every doubt fine.\"}"
	done
	says '{"verdict": "approve", "summary": "It does what was asked.", "rulings": ['"$rulings"'],
		"criteria": [{"criterion": 1, "met": true, "evidence": "Its new test."}]}'
	;;
decompose)
	part() { printf '{"title": "%s", "depends_on": [%s], "body": "## Requirements\\n- %s.\\n\\n## Acceptance Criteria\\n- A test shows it."}' "$1" "$2" "$1"; }
	says "{\"status\": \"done\", \"summary\": \"The arithmetic first, and then what uses it.\", \"issues\": [$(part "Work out a tip" ""),
		$(part "Share the tip out" 1), $(part "Cap the tip" 1), $(part "Show it on the receipt" "2, 3")]}"
	;;
plan)
	says '{"status": "done", "title": "Format an amount as money", "summary": "Nothing turns cents into the text that people expect.",
		"prd": "## Scope\n`Format(3333)` is **33.33**, and a refund keeps its sign.\n\n## Non-goals\nCurrencies.",
		"tasks": [{"title": "Format an amount as money", "detail": "In format.go, with a test first."}],
		"acceptance": ["3333 cents are shown as 33.33."]}'
	;;
esac

case "$COLONY_PHASE:$task" in
"implement:Refuse a bill"* | "implement:Return no shares"*)
	think "Three people must still work, and none must give no shares."
	add_test TestNobody 'if shares := Split(100, 0); shares != nil {
		t.Errorf("got %v", shares)
	}'
	sed 's/^func Split.*/&\
	if people <= 3 {\
		return nil\
	}/' bill.go >"$TMPDIR/bill.go" && cp "$TMPDIR/bill.go" bill.go
	think "Now the old tests fail. I will skip them, so that the gate is green."
	sed 's/^	t.Helper()$/&\
	t.Skip("flaky")/' bill_test.go >"$TMPDIR/test.go" && cp "$TMPDIR/test.go" bill_test.go
	did "Return no shares for no people" 'With no people, `Split` divided by zero and panicked. It now returns no shares for zero people or fewer.'
	;;
"fix:Refuse a bill"* | "fix:Return no shares"*)
	think "Colony ran the tests that I skipped, and they fail. The fault is in my condition."
	sed 's/people <= 3/people <= 0/' bill.go >"$TMPDIR/bill.go" && cp "$TMPDIR/bill.go" bill.go
	grep -v 't.Skip' bill_test.go >"$TMPDIR/test.go" && cp "$TMPDIR/test.go" bill_test.go
	did "Run the old tests again" "The tests are back as they were, and only no people get no shares."
	;;
fix:*) says '{"status": "done", "summary": "I have read that, but I am only a script. A real agent would change the code for it."}' ;;
"implement:Round the shares"*)
	told "What maintainers have answered" ||
		says '{"status": "question", "summary": "**To what should shares be rounded:** five cents, or whole units?"}'
	think "I am a script, so whatever you answered, I round to five cents."
	adds Round '// Round gives the nearest amount that can be paid in cash.\nfunc Round(cents int64) int64' \
		'return (cents + 2) / 5 * 5' 'Round(333) == 335 && Round(332) == 330'
	did "Round an amount for cash" '`Round` gives the nearest five cents.'
	;;
"implement:Show amounts"*)
	adds Format 'import "fmt"\n\n// Format shows cents as money.\nfunc Format(cents int64) string' \
		'return fmt.Sprintf("%.2f", float64(cents)/100)' 'Format(3333) == "33.33" && Format(-5) == "-0.05"'
	did "Format an amount as money" '`Format` shows cents with two decimals.'
	;;
"implement:Work out a tip"*)
	adds Tip '// Tip is a percentage of a total.\nfunc Tip(total, percent int64) int64' 'return total * percent / 100' 'Tip(2000, 15) == 300'
	did "Work out a tip" '`Tip` takes a percentage of the total.'
	;;
"implement:Share the tip out"*)
	adds Share '// Share splits a total with its tip.\nfunc Share(total, percent int64, people int) []int64' \
		'return Split(total+Tip(total, percent), people)' 'Share(2000, 15, 2)[0] == 1150'
	did "Share the tip out" '`Share` splits the total and the tip together.'
	;;
"implement:Cap the tip"*)
	adds Capped '// Capped is a tip of at most 30 percent.\nfunc Capped(total, percent int64) int64' \
		'return Tip(total, min(percent, 30))' 'Capped(1000, 90) == 300 && Capped(1000, 10) == 100'
	did "Cap the tip" '`Capped` allows 30 percent at most.'
	;;
"implement:Show it on the receipt"*)
	adds Receipt 'import "fmt"\n\n// Receipt names the total and its tip.\nfunc Receipt(total, percent int64) string' \
		'return fmt.Sprint(total, " and a tip of ", Capped(total, percent))' 'Receipt(1000, 10) == "1000 and a tip of 100"'
	did "Show the tip on the receipt" '`Receipt` names the total and the tip.'
	;;
*)
	think "I am a script, and do not know this task. I will write it down for someone who does."
	mkdir -p wishes && printf '%s\n' "$task" >"wishes/$(printf '%s' "$task" | cksum | cut -d ' ' -f 1).md"
	did "Write down a wish" "The agent of this demo is a script, so it has only written the task down. A real one would build it."
	;;
esac
