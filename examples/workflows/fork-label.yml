# Takes `ok-to-test` off after a push, so that a maintainer looks at the new code before it runs.
# This has a write token: never check the pull request out here.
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
