# Stage two: verifies the report of fork-measure.yml and posts it. It runs none of the pull
# request's code. Require the commit status `kernelgate/report`.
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
          inconclusive: fail
