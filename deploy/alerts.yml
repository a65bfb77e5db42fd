# Example Prometheus rules. docs/reference/server.md lists the metrics.
groups:
  - name: colony
    rules:
      - alert: ColonyDatabaseDown
        expr: colony_database_up == 0
        for: 2m
        annotations:
          summary: The database does not answer, so webhooks are being refused.
      - alert: ColonyHasNoWorkers
        expr: max(colony_servers) == 0
        for: 2m
        annotations:
          summary: No server is working jobs, so nothing is being built or answered.
      - alert: ColonyQueueIsOld
        expr: max(colony_queue_age_seconds) > 1800
        for: 10m
        annotations:
          summary: A phase has waited over half an hour for a worker. Raise COLONY_WORKERS, or add a server.
      - alert: ColonyInboxIsOld
        expr: max(colony_inbox_age_seconds) > 900
        for: 5m
        annotations:
          summary: A label or a command has waited over 15 minutes. GitHub may be down, or limiting Colony's rate.
      - alert: ColonyBreakerTripped
        expr: max(colony_breakers_tripped) > 0
        for: 15m
        annotations:
          summary: A run has stopped after five failures in a row. The dashboard says why.
      - alert: ColonyRunnerPaused
        expr: max(colony_runners_paused) > 0
        for: 15m
        annotations:
          summary: A model provider is down, or rejects the key.
      - alert: ColonyRepeatedFailures
        expr: sum(increase(colony_phase_seconds_count{result="failed"}[30m])) > 10 or max(colony_runs_failing) > 2
        annotations:
          summary: Phases keep failing.
      - alert: ColonySpendIsHigh
        expr: max(colony_spend_today_dollars) > 0.8 * min(colony_daily_budget_dollars)
        annotations:
          summary: Over 80% of the daily budget is spent.
