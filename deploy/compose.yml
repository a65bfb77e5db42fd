# One server, with its state in a volume. Settings go in a file named .env beside this one.
name: colony

services:
  colony:
    extends: {file: compose.base.yml, service: colony}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/var/lib/colony"]
    env_file: [{path: .env, required: false}]

volumes:
  data:
