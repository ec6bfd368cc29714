# kernelgate gates its own benchmarks against a build of the base.
name: Performance
on:
  pull_request:
    paths: [src/**, bench/**, configs/self.yaml]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  kernelgate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: scripts/setup.sh tests && scripts/build.sh -DKERNELGATE_TESTS=ON
      - uses: ./
        with:
          binary: build/kernelgate
          config: configs/self.yaml
