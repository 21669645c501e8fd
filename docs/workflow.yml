# Splits Sluice's full tier over three runners, then gates on their receipts.
# Copy it to .github/workflows/sluice.yml, and put a private Ed25519 key with no
# passphrase in the secret SLUICE_SIGNING_KEY. docs/ci.md explains the rest.
name: sluice

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # A check with no env list is keyed on every variable, and no two runners have
  # quite the same. Checks get only these. Add the names that yours need.
  CHECK_ENV: PATH HOME CI GITHUB_ACTIONS GITHUB_STEP_SUMMARY GITHUB_WORKSPACE

defaults:
  run:
    shell: bash

jobs:
  shard:
    # A fork gets no secret, so there the gate runs all the checks itself.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    permissions:
      contents: write # for refs/sluice/receipts
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          for name in $CHECK_ENV; do only+=("$name=${!name}"); done
          env -i "${only[@]}" go tool mage check:full -shard="$SHARD"
      - name: Push its passes, and revoke what failed
        if: ${{ !cancelled() }}
        env:
          KEY: ${{ secrets.SLUICE_SIGNING_KEY }}
        run: |
          [ -n "$KEY" ] || exit 0
          (umask 077 && printf '%s\n' "$KEY" >"$RUNNER_TEMP/key")
          trap 'rm "$RUNNER_TEMP/key"' EXIT
          git config sluice.signingKey "$RUNNER_TEMP/key"
          go tool mage receipts:push

  # Make this job the required status check.
  gate:
    needs: shard
    if: always() # a skipped job would count as passed
    runs-on: ubuntu-24.04
    steps:
      - name: Stop if a shard did not pass
        if: needs.shard.result == 'failure' || needs.shard.result == 'cancelled'
        run: exit 1
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Pull the shards' passes
        env:
          KEY: ${{ secrets.SLUICE_SIGNING_KEY }}
        run: |
          [ -n "$KEY" ] || exit 0
          (umask 077 && printf '%s\n' "$KEY" >"$RUNNER_TEMP/key")
          trap 'rm "$RUNNER_TEMP/key"' EXIT
          echo "ci $(ssh-keygen -y -f "$RUNNER_TEMP/key")" >"$RUNNER_TEMP/signers"
          git config gpg.ssh.allowedSignersFile "$RUNNER_TEMP/signers"
          git config sluice.signingKey "$RUNNER_TEMP/key" # opens sealed passes
          for name in $CHECK_ENV; do only+=("$name=${!name}"); done
          env -i "${only[@]}" go tool mage receipts:pull
      - name: Run whatever has no pass
        run: |
          for name in $CHECK_ENV; do only+=("$name=${!name}"); done
          env -i "${only[@]}" go tool mage check:full
