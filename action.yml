name: kernelgate
description: Fail a pull request that slows GPU workloads down, and name the kernel.
branding: {icon: activity, color: red}

inputs:
  mode:
    description: >-
      `check` measures and reports. `report` merges the artifacts of earlier jobs, or of the run
      that triggered a workflow_run event, and needs no GPU. `code` compares the kernels' machine
      code, also with no GPU. `install` only puts kernelgate on the PATH.
    default: check
  working-directory:
    description: The folder that holds the suite and the baselines.
    default: .
  config:
    description: The suite file.
    default: kernelgate.yaml
  target:
    description: >-
      The target to check. In the mode `report`, a space-separated list of all targets that must
      have reported.
    default: ''
  shard:
    description: The part of the suite to check, as I/N.
    default: ''
  history-branch:
    description: >-
      The branch on which runs of the main branch are kept. Each workload is then screened against
      the nearest measured ancestor.
    default: ''
  args:
    description: >-
      More arguments for `kernelgate check` or `kernelgate code`, split at spaces that are not in
      quotes.
    default: ''
  out:
    description: The folder for results, within the working directory.
    default: kernelgate-out
  inconclusive:
    description: >-
      What an inconclusive verdict does to the job: `warn`, `fail`, or `fail-unless-noise`, which
      fails if what is undecided looks slower than its tolerance or was not measured.
    default: warn
  comment:
    description: Whether to comment on the pull request. A job that checks a shard never comments.
    default: 'true'
  status:
    description: Whether to set the commit status kernelgate/KEY along with the comment.
    default: 'false'
  key:
    description: >-
      A name that keeps this gate's comment and status apart from other gates on the same pull
      request. The default is the target.
    default: ''
  token:
    description: >-
      The token for posting the comment, setting the status, and downloading the history and another
      run's artifacts. Workloads never see the token.
    default: ${{ github.token }}
  upload:
    description: Whether to upload the results as an artifact.
    default: 'true'
  artifact:
    description: The prefix of the names of this gate's artifacts.
    default: kernelgate
  binary:
    description: The kernelgate to use, instead of one on the PATH, a release or a build.
    default: ''
  sha256:
    description: The checksum that the release's archive must have.
    default: ''

outputs:
  verdict:
    description: The verdict (pass, fail or inconclusive). Empty if kernelgate could not run.
    value: ${{ steps.run.outputs.verdict }}
  regressed:
    description: The number of workloads that regressed.
    value: ${{ steps.run.outputs.regressed }}
  improved:
    description: The number of workloads that improved.
    value: ${{ steps.run.outputs.improved }}
  inconclusive:
    description: The number of workloads that are inconclusive.
    value: ${{ steps.run.outputs.inconclusive }}
  report:
    description: The path of report.json, which lies beside report.md, report.html and junit.xml.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - name: Look for kernelgate
      id: find
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/obtain.sh" find
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Restore an earlier build
      if: steps.find.outputs.found != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - name: Build kernelgate
      id: build
      if: steps.find.outputs.found != 'true'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/obtain.sh" build

    - name: Keep the build
      if: steps.build.outputs.built == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - name: Download the reports
      id: download
      if: inputs.mode == 'report'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.artifact }}-*
        path: ${{ runner.temp }}/${{ inputs.artifact }}-reports
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event.workflow_run.id && inputs.token || '' }}

    - name: Fetch the history
      id: history
      if: inputs.mode == 'check' && inputs.history-branch != ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/action.sh" fetch_history
      env:
        KERNELGATE: ${{ steps.find.outputs.program }}
        INPUT_BRANCH: ${{ inputs.history-branch }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Run kernelgate
      id: run
      if: inputs.mode != 'install'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec "$GITHUB_ACTION_PATH/scripts/action.sh" run
      env:
        KERNELGATE: ${{ steps.find.outputs.program }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
        INPUT_INCONCLUSIVE: ${{ inputs.inconclusive }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_UPLOAD: ${{ inputs.upload }}
        DATABASE: ${{ steps.history.outputs.database }}
        JOB_INDEX: ${{ strategy.job-index }}
        JOB_TOTAL: ${{ strategy.job-total }}

    - name: Upload the results
      if: always() && inputs.upload == 'true' && steps.run.outputs.artifact != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.run.outputs.artifact }}
        overwrite: true
        path: |
          ${{ steps.run.outputs.out }}/report.*
          ${{ steps.run.outputs.out }}/junit.xml
          ${{ steps.run.outputs.out }}/run.json
          ${{ steps.run.outputs.out }}/**/*.log
          ${{ steps.run.outputs.out }}/captures
          !${{ steps.run.outputs.out }}/kernelgate-*/**

    - name: Comment
      if: inputs.comment == 'true' && inputs.shard == '' && steps.run.outputs.report != ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/action.sh" comment
      env:
        KERNELGATE: ${{ steps.find.outputs.program }}
        REPORT: ${{ steps.run.outputs.report }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_INCONCLUSIVE: ${{ inputs.inconclusive }}

    - name: Set the result
      if: inputs.mode != 'install'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/action.sh" finish
      env:
        VERDICT: ${{ steps.run.outputs.verdict }}
        ONLY_NOISE: ${{ steps.run.outputs.only-noise }}
        INPUT_INCONCLUSIVE: ${{ inputs.inconclusive }}
