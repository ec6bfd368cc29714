# Splits the suite among runners and GPU models, and posts one comment for all shards.
# Make the job `report` a required check.
name: Performance
on:
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        target: [mi300x, mi250]
        shard: [1/3, 2/3, 3/3]
    runs-on: [self-hosted, '${{ matrix.target }}']
    steps:
      - name: Refuse a fork's code # By failing: a skipped job would satisfy the required check.
        if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
        run: echo "::error::This workflow does not run a fork's code on the GPU runner" && exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Finds any event's base, and counts how old the baselines are.
          persist-credentials: false
      - run: scripts/build.sh
      - uses: your-org/kernelgate@v0.1.0
        with:
          target: ${{ matrix.target }}
          shard: ${{ matrix.shard }}

  report:
    needs: measure
    if: always() # A skipped job would satisfy the required check.
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: report
          target: mi300x mi250
          inconclusive: fail-unless-noise # This also fails if a shard leaves no report.
