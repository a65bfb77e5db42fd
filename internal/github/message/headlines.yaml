# The headline of a run that has stopped, by its run.Cause.
question: Colony has a question
obstacle: Colony cannot go on
not-ready: Colony cannot continue until this is fixed
bad-spec: The issue's spec has a problem
tripped: Colony stopped after repeated failures
over-budget: Colony reached its budget
over-call: Colony reached its budget
over-tokens: Colony reached its budget
plan-rejected: Colony's plan did not pass its review
unapproved: Colony's plan is ready for approval
red-gates: Colony could not get the gates to pass
unmet: Colony could not meet the acceptance criteria
unsafe: Colony will not push this work
circling: Colony's fixes keep undoing each other
held: This work has changes that a maintainer must allow
no-go: "Colony decided NO-GO: the work is not ready"
delivery-off: Colony is ready to deliver
push-refused: Colony could not push
stranded: Something that this depends on was not merged
unendorsed: Colony proposes this
unfinished: Colony's audit still finds gaps
completed: Colony's audit found this epic complete
empty: Colony made no change
plan-only: Colony wrote a plan
proposed: Colony has a proposal
pushed: Colony pushed to this pull request
offered: Colony has a patch
posted: Colony reviewed this pull request
needless: Colony had nothing to do
impossible: Colony cannot fix this
rerun: Colony is running CI again
merged: Colony merged this pull request
enqueued: Colony put this in the merge queue
merge-later: Colony will merge this when it is ready
not-merged: Colony did not merge this
branched: Colony finished the work
checked: Colony ran the gates
suspension: Colony is suspended
