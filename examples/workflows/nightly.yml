# Measures the main branch after each push and every night, and keeps the runs on the branch
# `kernelgate-data`, where pull requests find their baselines. It opens an issue for each incident,
# publishes the dashboard, and fails on a new slowdown. In the repository's settings, set the source
# of GitHub Pages to GitHub Actions.
name: Nightly
on:
  push:
    branches: [main]
  schedule:
    - cron: '17 1 * * *'
  workflow_dispatch:

permissions:
  contents: read

# One run at a time, so that no issue is opened twice. Of the pushes that wait, only the last is measured.
concurrency: kernelgate-nightly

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
        if: always() # A run with failed workloads belongs in the history too.
        with:
          name: run
          path: kernelgate-out/run.json

  publish:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    environment: github-pages
    permissions:
      contents: write
      id-token: write
      issues: write
      pages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Brings the data branch, and the commits that an incident lists.
      - uses: your-org/kernelgate@v0.1.0
        with:
          mode: install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: run
          path: ${{ runner.temp }}
      - name: Read the history
        run: |
          kernelgate history add "$RUNNER_TEMP/run.json" --runs "$RUNNER_TEMP/tonight"
          if git rev-parse --quiet --verify origin/kernelgate-data; then
            git archive --prefix=past/ origin/kernelgate-data | tar -xC "$RUNNER_TEMP"
            kernelgate history add "$RUNNER_TEMP/past"
          fi
      - name: Pin the level that drift is measured from
        run: echo "PIN=$(date -d '90 days ago' +%F)" >>"$GITHUB_ENV" # A release's commit works too.
      - name: Open, edit and close issues
        run: kernelgate history issues --pin "$PIN" --runs "$RUNNER_TEMP/tonight"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Append the run
        if: ${{ !cancelled() }}
        # Every run has its own file, so pushes never conflict. A job that loses a race tries again.
        run: |
          git worktree add --quiet --detach --no-checkout data
          cd data
          for attempt in $(seq 10); do
            parent=()
            if git fetch --quiet origin kernelgate-data; then
              git reset --quiet --hard FETCH_HEAD
              parent=(-p FETCH_HEAD)
            fi
            cp -R "$RUNNER_TEMP/tonight/." .
            git add --all --force
            commit=$(git -c user.name=kernelgate -c user.email=kernelgate@localhost \
              commit-tree "${parent[@]}" -m "Add a run of $GITHUB_SHA" "$(git write-tree)")
            git push --quiet origin "$commit:refs/heads/kernelgate-data" && exit
            sleep "0.$RANDOM" "$((attempt - 1))"
          done
          exit 1
      - run: kernelgate dashboard --pin "$PIN" --out site
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site
      - uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
      - run: kernelgate history changes --pin "$PIN" --fail-on-new --format markdown >>"$GITHUB_STEP_SUMMARY"
