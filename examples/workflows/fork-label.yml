# Removes the label `ok-to-test` after a push, so that a maintainer reviews new code before it runs.
# This workflow has a write token, so it must never check out the pull request.
name: Clear ok-to-test
on:
  pull_request_target:
    types: [synchronize, reopened]

permissions:
  pull-requests: write

jobs:
  clear:
    if: contains(github.event.pull_request.labels.*.name, 'ok-to-test')
    runs-on: ubuntu-24.04
    steps:
      - run: gh api --method DELETE "repos/$GITHUB_REPOSITORY/issues/$NUMBER/labels/ok-to-test"
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
