#!/bin/bash
# The steps of action.yml that follow obtain.sh. Inputs come as INPUT_* variables.
# usage: action.sh fetch_history|run|comment|finish
set -euo pipefail

fail() {
  echo "::error title=kernelgate::${1//[$'\r\n']/ }"
  exit 1
}

expect() { # NAME VALUE CHOICE...
  local choice
  for choice in "${@:3}"; do
    [ "$2" != "$choice" ] || return 0
  done
  fail "the input '$1' is '$2'; it takes: ${*:3}"
}

# The runner signals only this shell when a job is cancelled.
supervise() {
  "$@" &
  local child=$!
  trap 'kill -TERM "$child"; wait "$child"; exit 130' INT TERM
  wait "$child"
}

# A repository of its own keeps the checkout as it is, and the token out of its configuration.
fetch_history() {
  local url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY ref=refs/heads/$INPUT_BRANCH branches months
  cd "$(mktemp -d "$RUNNER_TEMP/kernelgate-history.XXXXXX")"
  export GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.$GITHUB_SERVER_URL/.extraheader
  GIT_CONFIG_VALUE_0="Authorization: basic $(printf x-access-token:%s "$INPUT_TOKEN" | base64 -w0)"
  export GIT_CONFIG_VALUE_0
  git init --quiet
  branches=$(git ls-remote "$url" "$ref") || fail "the history cannot be read; the token needs 'contents: read'"
  if [ -z "$branches" ]; then
    echo "::notice title=kernelgate::there is no branch '$INPUT_BRANCH' yet; nightly.yml makes it"
    return
  fi
  git fetch --quiet --depth=1 "$url" "$ref"
  # Older runs would be no baselines, and would only make every job longer.
  mapfile -t months < <(git ls-tree --name-only FETCH_HEAD | grep -xE '[0-9]{4}-[0-9]{2}' | tail -n 3)
  [ "${#months[@]}" != 0 ] || fail "the branch '$INPUT_BRANCH' holds no runs; check the input 'history-branch'"
  git checkout --quiet FETCH_HEAD -- "${months[@]}"
  "$KERNELGATE" history add "${months[@]}" --db history.db
  echo "database=$PWD/history.db" >>"$GITHUB_OUTPUT"
}

check_arguments() {
  arguments=("$INPUT_MODE")
  [ "$INPUT_CONFIG" = kernelgate.yaml ] || arguments+=(--config "$INPUT_CONFIG")
  [ -z "$INPUT_TARGET" ] || arguments+=(--target "$INPUT_TARGET")
  [ -z "$INPUT_SHARD" ] || arguments+=(--shard "$INPUT_SHARD")
  [ -z "$DATABASE" ] || arguments+=(--db "$DATABASE")
  # xargs knows quotes, and unlike eval it runs nothing.
  xargs true <<<"$INPUT_ARGS" || fail "the input 'args' has an unmatched quote"
  mapfile -d '' -O "${#arguments[@]}" arguments < <(xargs -r printf '%s\0' <<<"$INPUT_ARGS")
  artifact=$INPUT_ARTIFACT-$GITHUB_JOB${INPUT_TARGET:+-$INPUT_TARGET}
  artifact+=${INPUT_SHARD:+-${INPUT_SHARD/\//-of-}}
  [ "$INPUT_MODE" = check ] || artifact+=-code
  # Legs of a matrix can also differ in their runner or their arguments.
  [ "${JOB_TOTAL:-1}" = 1 ] || artifact+=-$JOB_INDEX
}

merge_arguments() {
  local reports=$RUNNER_TEMP/$INPUT_ARTIFACT-reports target targets
  mkdir -p "$reports"
  arguments=(merge "$reports")
  read -ra targets <<<"$INPUT_TARGET"
  for target in "${targets[@]}"; do arguments+=(--target "$target"); done
  artifact=merged-$INPUT_ARTIFACT
}

run() {
  local arguments artifact code=0
  expect mode "$INPUT_MODE" check code report install
  expect inconclusive "$INPUT_INCONCLUSIVE" warn fail fail-unless-noise
  expect comment "$INPUT_COMMENT" true false
  expect status "$INPUT_STATUS" true false
  expect upload "$INPUT_UPLOAD" true false
  if [ "$INPUT_MODE" = report ]; then merge_arguments; else check_arguments; fi
  {
    echo "artifact=${artifact//[^[:alnum:]._-]/-}"
    echo "out=$(realpath -m -- "$INPUT_OUT")"
  } >>"$GITHUB_OUTPUT"
  # A container job's home is emptied after each job, and the tool cache is not.
  if [[ ${HOME:-} == /github/home || ${HOME:-} == "$RUNNER_TEMP"/* ]] && [ -z "${XDG_CACHE_HOME:-}" ]; then
    export KERNELGATE_CACHE_DIR=${KERNELGATE_CACHE_DIR:-$RUNNER_TOOL_CACHE/kernelgate/cache}
  fi
  supervise "$KERNELGATE" "${arguments[0]}" --out "$INPUT_OUT" "${arguments[@]:1}" || code=$?
  # A verdict is an output, and decides the job only once it has been published.
  [[ $code == [013] ]] || fail "kernelgate could not run (exit $code); the reason is above"
}

comment() {
  local arguments=(comment "$REPORT" --inconclusive "$INPUT_INCONCLUSIVE")
  [ -z "$INPUT_KEY" ] || arguments+=(--key "$INPUT_KEY")
  [ "$INPUT_STATUS" = false ] || arguments+=(--status)
  "$KERNELGATE" "${arguments[@]}" && return
  # The second stage exists only to post.
  [ "$GITHUB_EVENT_NAME" != workflow_run ] || fail "the report was not posted; the reason is above"
  echo "::warning title=kernelgate::the report was not posted; it is in the job's summary"
}

finish() {
  case $VERDICT/$INPUT_INCONCLUSIVE/$ONLY_NOISE in
    pass/*) ;;
    inconclusive/warn/* | inconclusive/fail-unless-noise/true)
      echo "::warning title=kernelgate::inconclusive; see the job's summary" ;;
    *) fail "${VERDICT:-no verdict}; see the job's summary" ;;
  esac
}

expect step "${1:-}" fetch_history run comment finish
"$1"
