# The GitHub App's manifest: the least that Colony needs. The set-up page registers it.
name: Colony
description: Label an issue, get a tested and reviewed pull request.
public: false

default_events:
  - issues
  - issue_comment
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - pull_request_review_thread
  - check_run
  - workflow_run
  - status
  - push
  - repository

default_permissions:
  metadata: read        # the default branch, and who has write access
  contents: write       # fetch the code and the settings; push and merge
  issues: write         # comments, reactions and labels; file, link and close issues
  pull_requests: write  # pull requests, reviews and replies
  checks: write         # the Colony check run; other apps' results
  actions: write        # read jobs' logs; run failed jobs again
  statuses: read        # other CI's results
