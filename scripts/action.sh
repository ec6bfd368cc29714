#!/bin/bash
# The steps of action.yml that follow obtain.sh. Inputs come as INPUT_* variables.
# usage: action.sh run|comment|finish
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

check_arguments() {
  arguments=(check)
  [ "$INPUT_CONFIG" = kernelgate.yaml ] || arguments+=(--config "$INPUT_CONFIG")
  [ -z "$INPUT_TARGET" ] || arguments+=(--target "$INPUT_TARGET")
  [ -z "$INPUT_SHARD" ] || arguments+=(--shard "$INPUT_SHARD")
  # xargs knows quotes, and unlike eval it runs nothing.
  xargs true <<<"$INPUT_ARGS" || fail "the input 'args' has an unmatched quote"
  mapfile -d '' -O "${#arguments[@]}" arguments < <(xargs -r printf '%s\0' <<<"$INPUT_ARGS")
  artifact=$INPUT_ARTIFACT-$GITHUB_JOB${INPUT_TARGET:+-$INPUT_TARGET}
  artifact+=${INPUT_SHARD:+-${INPUT_SHARD/\//-of-}}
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
  expect mode "$INPUT_MODE" check report install
  expect inconclusive "$INPUT_INCONCLUSIVE" warn fail fail-unless-noise
  expect comment "$INPUT_COMMENT" true false
  expect status "$INPUT_STATUS" true false
  expect upload "$INPUT_UPLOAD" true false
  if [ "$INPUT_MODE" = check ]; then check_arguments; else merge_arguments; fi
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

expect step "${1:-}" run comment finish
"$1"
