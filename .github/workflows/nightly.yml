name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target:
          [url, url_idn, token, base, url_peers, token_peers, base_peers, generated, message, files, pasted, keys, verify, wire]
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with:
          path: kept
          key: corpora-${{ github.run_id }}
          restore-keys: corpora-
      - if: matrix.target == 'url_peers'
        run: rustup toolchain install nightly --profile minimal
      - run: cargo install --locked cargo-fuzz --version 0.13.2
      - run: cargo xtask fuzz ${{ matrix.target }} --time 1800 --jobs 4 --seeds kept --out shard
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.target }}-${{ matrix.shard }}
          path: shard
          retention-days: 2

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: actions/upload-artifact@v7
        with:
          name: failures
          path: shards/*/failures
          if-no-files-found: ignore
      - uses: actions/cache/restore@v6
        with:
          path: kept
          key: corpora-${{ github.run_id }}
          restore-keys: corpora-
      - run: cargo install --locked cargo-fuzz --version 0.13.2
      - run: cargo xtask corpus merge --into kept corpora shards
      - uses: actions/cache/save@v6
        with:
          path: kept
          key: corpora-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        with:
          name: corpora
          path: kept

  measure:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup component add llvm-tools
      - run: cargo xtask coverage
      - run: cargo xtask power
      - run: .ci/package

  real-software:
    runs-on: ubuntu-latest
    # The proxies, and the parsers of Python and Go, are Debian 12's.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: .ci/install
      - run: cargo xtask sdks
      - run: SIGDIFF_RESULTS=$PWD/target/sdks cargo test --workspace --test it -- titles
      - run: cargo xtask history
      - run: cargo xtask hops
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: real-software
          path: |
            target/sdks
            target/hops/*.txt

  servers:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: .ci/install
      - run: cargo xtask services
      - run: cargo xtask hops --steady 10
      - run: cargo bench --package sigdiff --bench listen
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: servers
          path: |
            target/services/*/*.txt
            target/hops/*.txt

  gate:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: .ci/install
      - run: cargo xtask library-mutants
      - run: cargo xtask sdks --repeat 10 --seeds 4
      - run: cargo xtask pace
      - run: cargo xtask explore planted

  fuzz-survey:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: .ci/install
      - id: corpus
        uses: actions/cache/restore@v6
        with:
          path: survey-corpus
          key: survey-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: survey-corpus-
      - run: cargo xtask explore survey --time 600 --corpus survey-corpus
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: survey-corpus
          key: ${{ steps.corpus.outputs.cache-primary-key }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: fuzz-survey
          path: target/explore/*.*

  mutants:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - run: cargo install --locked cargo-mutants --version 27.1.0
      - run: cargo xtask mutants
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: mutants
          path: mutants.out/*.txt
