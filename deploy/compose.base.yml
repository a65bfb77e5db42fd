# What every Colony container needs. The other Compose files extend it.
services:
  colony:
    build: ..
    restart: unless-stopped
    stop_grace_period: 1m # phases get 20 seconds, and are then interrupted
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    pids_limit: 20000 # above the sandbox's own limit, for four workers
    security_opt:
      - no-new-privileges
      # Docker's filter refuses new namespaces. Commands get Colony's own filter.
      - seccomp=unconfined
      # Docker's profile refuses mounts.
      - apparmor=unconfined
      # The kernel mounts no new /proc while parts of the old one are masked.
      - systempaths=unconfined
