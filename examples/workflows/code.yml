# Fails a pull request in which a kernel needs more scratch, and says which kernels it changes.
# This needs a compiler for AMD GPUs, but no GPU. A fork's report is in the job's summary.
name: Machine code
on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: machine-code-${{ github.ref }}
  cancel-in-progress: true

jobs:
  code:
    runs-on: ubuntu-latest
    # Any image in which your project builds.
    container: rocm/dev-ubuntu-24.04:7.2.4@sha256:bdc8e61026cbb844ede93d44d2c50055f51ebb2041906b60182bf3bee3139054
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Finds any event's base.
          persist-credentials: false
      - run: scripts/build.sh # Must name its architectures, as there is no GPU to detect.
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: code
          args: --build scripts/build.sh build # How to build the base, and where the built files are.
          inconclusive: fail
