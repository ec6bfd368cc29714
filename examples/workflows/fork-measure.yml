# Stage one for forks: runs a pull request's code, with no secrets and a read-only token, when a
# maintainer adds the label `ok-to-test` or `accept-slowdown`. A fork can edit this file, so also
# require approval for workflows from forks, and use runners that are thrown away after each job.
name: Measure
on:
  pull_request:
    types: [labeled]

permissions:
  contents: read

jobs:
  measure:
    # Run only when the label is added. Testing whether the label is present would also approve
    # every later push.
    if: github.event.label.name == 'ok-to-test' || github.event.label.name == 'accept-slowdown'
    concurrency:
      group: measure-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }} # The commit that the maintainer approved.
          fetch-depth: 0 # Finding the merge base needs the full history.
          persist-credentials: false
      - run: scripts/build.sh
      - uses: your-org/kernelgate@v0.1.0
        with:
          args: --rules-from-base
          comment: false
