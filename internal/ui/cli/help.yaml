# What `--help` says of each command. In the words for a flag, backquotes mark the name of its value.

colony:
  short: Label an issue, get a tested and reviewed pull request
  example: |-
    colony demo                      watch a whole run, for free
    colony run "Add a --json flag"   build something in this checkout
    colony serve                     set Colony up on GitHub
  flags: # of any command that has them, and does not describe them itself
    repo: only this repository, as `owner/name`
    server: the server's runs, even in a checkout
    phase: only this `phase`
    base: the `branch` to compare with (default the repository's main one)
    yes: do not ask before starting
    sandbox: "its `kind`: bwrap, container, or none to run everything as yourself"
    json: print the result as JSON
    month: the month in UTC, as `YYYY-MM` (default this one)
    pr: on a checkout, also open a pull request for each build, with GH_TOKEN or gh's login
    independent: on a checkout, start each build from your commit, and not on top of the one before

colony init:
  short: Write .github/colony.yml, after showing it
  long: |-
    Detect the stack and the gates, choose who questions and reviews the work, and
    write short settings. Colony works without any. Where setup or the gates do not
    run, --agent has an agent find settings that do, and tries them before you see them.
  example: |-
    colony init
    colony init --quick --name shop --description "An online shop"
    colony init --personas
    colony init --agent
  flags:
    quick: ask nothing
    agent: have an agent find settings with which setup and the gates run
    personas: choose the personas again, and leave the rest
    name: the project's `name` (default the folder's)
    description: a `sentence` that tells agents what it is
    stack: its languages and frameworks, as `text` (default detected)

colony run:
  short: Plan, build, test and review something, onto a new branch
  long: |-
    Build something on top of your last commit, in a copy of the repository. Your
    files, index and current branch are never touched. Ctrl-C pauses the run.
  example: |-
    colony run "Add a --json flag to the list command"
    colony run --issue 12 --pr
    colony run --plan-only "Replace the cache with an LRU"
    colony run --resume 7
    colony run --specs specs/ --max-hours 6 --max-budget 40
  flags:
    issue: build the issue with this `number` on GitHub
    from-prd: build what this `file` describes, with no planning
    plan-only: stop at the plan, or with --specs at each one's
    pr: also open a pull request, or with --specs a stack of them, with GH_TOKEN or gh's login
    approve: "with --specs: build the plans that wait for approval"
    resume: carry on with the `run` of this number
    answer: "with --resume: tell the agent this `text`"
    waive: "with --resume: let the held changes through, for this `reason`"
    deliver: "with --resume: take the work as it is"
    cancel: give up the stopped `run` of this number
    route: "take this `route` in place of the settings', unless the run has begun: auto, quick, planned or full"
    until: pause once this `phase` is over
    budget: "with --resume: the run's new cap in `dollars`"
    specs: work through the specs in this `folder`, onto one branch
    max-specs: "with --specs: try at most `N`"
    max-tokens: "with --specs: stop at `N` tokens"
    idle-timeout: "with --specs: end an agent that is silent for this `time`, such as 10m (default timeouts.idle)"
    max-hours: "with --specs: pause after this many `hours` (default budget.max_duration_hours)"
    max-budget: "with --specs: stop spending at this many `dollars` (default budget.max_total_usd)"

colony spec:
  short: Have an agent ask its questions, and write a spec
  long: |-
    Draft a spec from the code, for `colony run --specs`. In a terminal it asks you
    what the code cannot tell it; otherwise its questions go in the file.
  example: |-
    colony spec "Let people export their orders"
    colony spec --issue 12
  flags:
    issue: start from the issue with this `number` on GitHub
    dir: the `folder` to write it in (default specs, at the root)

colony check:
  short: Validate the settings and the specs
  long: |-
    Read .github/colony.yml, any prompts that replace Colony's, and the specs in
    specs/ or in what is named. It runs nothing.
  example: |-
    colony check
    colony check docs/specs

colony gates:
  short: Run the gates and the proofs on the current branch, with no model
  long: |-
    Run the gates on your last commit, in the sandbox. Then run the old tests on the new
    code, the new tests on the old code, and the tests on small faults in the change.
    It exits 1 if a check failed.
  example: |-
    colony gates
    colony gates --base release/2.x --strict
  flags:
    strict: also exit 1 for a doubt

colony review:
  short: Run the gates on a branch, and have it reviewed
  long: |-
    Review what a branch, by default the current one, has committed since its base.
    It exits 1 for a red gate, a blocker or a NO-GO.
  example: |-
    colony review
    colony review my-feature --base develop --fix --decide
  flags:
    fix: apply the findings, on a new branch
    decide: say GO or NO-GO

colony ci-fix:
  short: Find out why a pull request's CI is red, and push a fix
  long: |-
    Read the failed jobs' logs, fix the cause, verify and review the fix, and push it
    to the pull request, with GH_TOKEN or gh's login.
  example: |-
    colony ci-fix 42
    colony ci-fix 42 --wait --max-retries 3
  flags:
    wait: wait for CI, and try again while it is red
    max-retries: "with --wait: try again at most `N` times (default ci_fix.max_retries)"

colony auto:
  short: Have an agent propose the next piece of work, and build it
  long: |-
    File the most valuable next piece of work as an issue, and build it once someone
    has commented /colony approve. Each round of a loop follows the end of the last.
    On a checkout nothing is filed, and it asks you in the terminal.
  whose: &backlog |-
    With --repo, or wherever the GitHub App is set up, this works on the server's
    backlog, and is the server while none is running. Otherwise, or with --local,
    it works on this checkout. Each result is then a branch, on top of the one before.
  example: |-
    colony auto --repo acme/shop --loop 5 --max-budget 60 --no-confirm
    colony auto --local --loop 3 --pr
    colony auto --resume-loop --max-budget 120
  flags:
    loop: propose up to `N` times in all
    propose-only: file the proposals, and wait for no approval
    no-confirm: build each proposal without approval
    resume-loop: carry on with the last loop, with any of its limits raised
    repo: the repository, as `owner/name`
    local: work on this checkout
    yes: on a checkout, do not ask before starting
    max-budget: stop spending at this many `dollars` (default budget.max_total_usd)
    max-hours: start nothing after this many `hours` (default budget.max_duration_hours)

colony queue:
  short: Line work up, start it, and see what waits
  long: |-
    Add issues and prompts, and then build them all within limits.
  whose: *backlog
  example: |-
    colony queue add "Show VAT on the receipt"
    colony queue start --max-cost 20
  flags:
    repo: the repository, as `owner/name`
    local: work on this checkout

colony queue add:
  short: Queue issues, and prompts as new issues, for the next start
  example: |-
    colony queue add --repo acme/shop --issue 12 --issue 15 "Show VAT on the receipt"
  flags:
    issue: an open issue's `number`; may be repeated

colony queue start:
  short: Build what has been added, within limits
  example: |-
    colony queue start --max-cost 100 --max-hours 12
  flags:
    yes: on a checkout, do not ask before starting
    max-cost: stop spending at this many `dollars` (default budget.max_total_usd)
    max-hours: start nothing after this many `hours` (default budget.max_duration_hours)

colony queue status:
  short: List unfinished work, and what it waits for

colony queue clear:
  short: Withdraw what has been added and not started

colony status:
  short: What needs a person, what is running and what is queued
  long: |-
    List the runs that have not ended, and the last few that have.
  whose: &records |-
    In a checkout where Colony has worked, this is about those runs. Anywhere else,
    or with --server or --repo, it is about the server's.
  example: |-
    colony status
    colony status --watch
  flags:
    watch: keep it current; in a terminal, open any run, and on a checkout start and steer runs

colony show:
  short: All about one run
  long: |-
    Show how a run stands, its phases, gates, review, cost and audit trail. With
    --phase it shows that phase's prompts, answers and output in full.
  whose: *records
  example: |-
    colony show 12
    colony show 12 --phase verify

colony stats:
  short: How the latest runs have gone
  long: |-
    Show the success rate, cost and time by phase, where runs fail, and how often
    the first review approves.
  whose: *records
  example: |-
    colony stats
    colony stats --last 20 --phase review
  flags:
    last: look at the last `N` runs

colony ledger:
  short: What a month cost, and what came of it
  long: |-
    Add up a month: pull requests merged, all that was spent to get them, time, and
    where the money went. docs/reference/dashboard.md defines each figure.
  whose: *records
  example: |-
    colony ledger
    colony ledger --month 2026-11 --format csv
  flags:
    format: "the `kind` of output: table, markdown, csv or json"

colony report:
  short: Write the ledger and the latest runs as one HTML page
  long: |-
    Write a page that needs no server and loads nothing else, to send to someone.
  whose: *records
  example: |-
    colony report
    colony report --month 2026-11 -o november.html
  flags:
    output: the `file` to write, or - for standard output

colony lessons:
  short: List what Colony has learnt
  long: |-
    List the lessons and the past decisions that agents are given.
  whose: *records

colony forget:
  short: Delete a lesson
  long: |-
    Keep a lesson or a decision from every later agent. A lesson is not learnt again.
  whose: *records
  example: |-
    colony forget 3

colony learn:
  short: Have an agent turn the code and the lessons into an AGENTS.md
  long: |-
    Show the change that an agent would make to AGENTS.md, and offer to apply it to
    your working tree. Nothing is applied unseen, even with --yes.
  example: |-
    colony learn
    colony learn --apply 7
  flags:
    apply: apply the change that the `run` of this number proposed, and call no model

colony backtest:
  short: Measure Colony on this repository's own history
  long: |-
    Take recent changes whose tests fail without them, have Colony do each again from
    its description, and score the work with the real tests. Agents see nothing later
    than the change's parent. Nothing is written to the checkout or to GitHub.

    After Ctrl-C, or at the cap, the same command goes on where it stopped.
  example: |-
    colony backtest --dry-run
    colony backtest --variant own --variant bare
    colony backtest --last 40 --variant own --variant opus=opus.yml --max-budget 100
  flags:
    last: how many tasks to find, from the newest change back
    variant: "what to compare, as `NAME=FILE` of settings to lay over the repository's; or own, or bare for one agent call with no checks"
    max-budget: the most to spend, in `dollars` (default 50)
    dry-run: only list the tasks and estimate the cost; call no model

colony doctor:
  short: Check the machine and the App, or whether repositories are ready
  long: |-
    With no argument, check git, the sandbox, the runners and their keys, the database
    and the App. Given repositories on GitHub, or checkouts such as ".", check their
    settings and rules, and run their gates in the sandbox. No model is called.

    --live instead tries the real GitHub and the real models, in a scratch repository.
    It first says what it will do and spend, and it cleans up after itself.
  example: |-
    colony doctor
    colony doctor acme/shop
    colony doctor --all
    colony doctor .
    colony doctor --live acme/scratch
  flags:
    all: check every repository that the App is installed on
    live: file an issue, push, open and merge a pull request, and call each agent once
    record: with --live, save what it saw to this `file`, for a bug report
    yes: do not ask before a live check

colony serve:
  short: Run the GitHub App
  long: |-
    Take GitHub's webhooks and work on what they ask for, until SIGTERM or Ctrl-C.
    The first time, it prints a link to a page that creates the App.

    Settings are environment variables; docs/reference/server.md lists them all.
    A secret may instead be in a file, named by the same variable with _FILE added.
  example: |-
    ANTHROPIC_API_KEY_FILE=anthropic-key colony serve
    COLONY_PUBLIC_URL=https://colony.example.com colony serve

colony backup:
  short: Copy the database to a file, while the server runs
  long: |-
    Write all of Colony's state, from SQLite or PostgreSQL, to a new SQLite file.
    The App's credentials are not in it.
  example: |-
    colony backup
    colony backup /backups/colony.db

colony restore:
  short: Fill an empty database from a backup
  example: |-
    COLONY_DATA_DIR=/var/lib/colony colony restore colony-20261130-020000.db

colony move:
  short: Move the data folder's SQLite database to PostgreSQL
  long: |-
    Copy all state to the empty database that COLONY_DATABASE_URL names. Stop the server first.
  example: |-
    COLONY_DATABASE_URL=postgres://colony@db/colony colony move

colony demo:
  short: Watch an issue become a pull request, on a simulated GitHub
  long: |-
    Run the real server and pipeline against a simulated GitHub and a small Go
    repository with a real bug. It needs Go and git, and leaves nothing behind.

    With --serve, the dashboard then has a merged run, an agent that was caught
    cheating, a question, a plan, an epic and a backtest. Every button leads to a
    result, including Merge on the simulated GitHub's pull request page.

    The agent is a script. With --runner it is a real one, which needs bubblewrap,
    that program on PATH, and ANTHROPIC_API_KEY or OPENAI_API_KEY, and costs money.
    --serve then adds no runs of its own.
  example: |-
    colony demo
    colony demo --serve
    colony demo --runner claude
  flags:
    serve: then stay up, with the dashboard and runs to answer, approve and merge

colony version:
  short: Print Colony's version
