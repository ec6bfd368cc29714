# Stage two for forks: verifies and posts the report of fork-measure.yml. This workflow runs none of
# the pull request's code. Make the commit status `kernelgate/report` a required check.
name: Report
on:
  workflow_run:
    workflows: [Measure]
    types: [completed]

permissions:
  actions: read
  pull-requests: write
  statuses: write

jobs:
  report:
    if: contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: report
          status: true
          inconclusive: fail-unless-noise
