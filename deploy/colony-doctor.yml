# `colony doctor --live` runs this to see that it can read a job's log. If the App may not write workflows,
# commit it to the scratch repository as .github/workflows/colony-doctor.yml.
name: colony-doctor
on:
  push:
    branches: ["**doctor-*", "!**-base"]
permissions: {}
jobs:
  colony-doctor:
    runs-on: ubuntu-latest
    steps:
      - run: echo "Colony read $((6 * 7))"
