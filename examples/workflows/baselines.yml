# Measures the main branch every week and opens a pull request with the new baselines. A slowdown
# that crept in shows in the diff. The repository must allow Actions to create pull requests.
# The job's token opens the pull request, so its checks wait until someone approves their run.
name: Refresh baselines
on:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  measure:
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/build.sh
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: install
      - run: exec kernelgate run
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: run
          path: kernelgate-out/run.json

  propose: # A separate job, so that the GPU runner never holds a write token.
    needs: measure
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: run
          path: ${{ runner.temp }}
      - run: |
          kernelgate baseline update "$RUNNER_TEMP/run.json" --format markdown >"$RUNNER_TEMP/body"
          git add baselines
          git diff --cached --quiet && exit
          git -c user.name=kernelgate -c user.email=kernelgate@localhost commit -m 'Refresh baselines'
          git push --force origin HEAD:refs/heads/refresh-baselines
          if [ "$(gh pr list --head refresh-baselines --json number --jq length)" = 0 ]; then
            gh pr create --head refresh-baselines --title 'Refresh baselines' --body-file "$RUNNER_TEMP/body"
          fi
        env:
          GH_TOKEN: ${{ github.token }}
