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

  unlabel: # The label approves one run. Once it is off, a maintainer can add it for the next push.
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-24.04
    steps:
      - run: |
          gh api --method GET "repos/$GITHUB_REPOSITORY/pulls" --raw-field "head=$HEAD" \
            --jq '.[] | select(any(.labels[]; .name == "ok-to-test")) | .number' |
            xargs -r -I{} gh api --method DELETE "repos/$GITHUB_REPOSITORY/issues/{}/labels/ok-to-test"
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
