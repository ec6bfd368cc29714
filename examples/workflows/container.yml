# gate.yml as a container job: root in ROCm's own image, on a self-hosted runner with Docker.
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
    container:
      # The runner always pulls the image, so an image of your own must be in a registry.
      image: rocm/dev-ubuntu-24.04:7.2.4@sha256:bdc8e61026cbb844ede93d44d2c50055f51ebb2041906b60182bf3bee3139054
      # For an image whose user is not root, set the repository's variable RENDER_GID to what
      # `stat -c %g /dev/kfd` prints on the host. A group's name would be looked up in the image.
      options: >-
        --init --device /dev/kfd --device /dev/dri --ipc host
        --group-add video --group-add ${{ vars.RENDER_GID || 'video' }}
      volumes:
        - /var/cache/kernelgate:/var/cache/kernelgate
      env:
        KERNELGATE_CACHE_DIR: /var/cache/kernelgate # Keeps the base builds from job to job.
        KERNELGATE_LOCK_DIR: /var/cache/kernelgate/locks # Makes the host's jobs take turns.
    steps:
      - name: Refuse a fork's code # By failing: a skipped job would satisfy the required check.
        if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
        run: echo "::error::This workflow does not run a fork's code on the GPU runner" && exit 1
      - name: Install git and rocprofv3 # Without git, the checkout would have no history.
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git rocprofiler-sdk
        env:
          DEBIAN_FRONTEND: noninteractive
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Finds any event's base, and counts how old the baselines are.
          persist-credentials: false
      - run: scripts/build.sh # Builds the change. `base.build` in the suite builds the base.
      - uses: your-org/kernelgate@v0.1.0
        with:
          inconclusive: fail-unless-noise # What looks slower, or was not measured, is not green.
      - name: Give the workspace back # The runner's own user could not remove root's files.
        if: always()
        run: chown -R --reference="$RUNNER_TEMP" "$GITHUB_WORKSPACE"
