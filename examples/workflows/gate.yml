# Gates pull requests from this repository's own branches. Make the job a required check.
# For pull requests from forks, use the two fork-*.yml workflows instead.
name: Performance
on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  kernelgate:
    runs-on: [self-hosted, gpu]
    steps:
      - name: Refuse a fork's code # By failing: a skipped job would satisfy the required check.
        if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
        run: echo "::error::This workflow does not run a fork's code on the GPU runner" && exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Finds any event's base, and counts how old the baselines are.
          persist-credentials: false
      - run: scripts/build.sh # Builds the change. `base.build` in the suite builds the base.
      - uses: your-org/kernelgate@v0.1.0
        with:
          inconclusive: fail-unless-noise # What looks slower, or was not measured, is not green.
          history-branch: kernelgate-data # Baselines follow main once nightly.yml records it.
