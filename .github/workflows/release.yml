name: Release
on:
  push:
    tags: [v*]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-22.04 # The oldest system that the archive is to run on.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/test.sh
      - name: The tag is the version
        run: test "$(build/kernelgate --version)" = "kernelgate ${GITHUB_REF_NAME#v}"
      - run: scripts/package.sh
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
