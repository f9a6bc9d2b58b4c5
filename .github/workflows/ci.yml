name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04-arm
          # The golden answers are glibc's, so macOS runs the tests that compare the engines with each other.
          - os: macos-15
            filters: "grammar:: generated:: hostile:: extreme_markets solc:: validate:: setup::"
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95
      - run: cargo test --release --locked --no-fail-fast -- ${{ matrix.filters }}
      # These tests' names have no common prefix for a filter to select.
      - if: matrix.filters
        run: cargo test --release --locked --test arithmetic --test stages

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86-64 }
          - { os: ubuntu-24.04-arm, name: linux-arm64 }
          - { os: macos-15-intel, name: macos-x86-64 }
          - { os: macos-15, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default 1.95 && pip install maturin
      - run: cargo build --release --locked
      - run: maturin build --release --locked --out dist
      - name: Sweep with the wheel's command, with its parity stage
        run: |
          pip install dist/*.whl
          fastsweep strategies/example-tuned/grid.toml --seeds 64 --json > sweep.json
          # Without solc a sweep still succeeds, marked as unverified.
          jq --exit-status '.verification.status == "verified" and .verification.calls_on_revm > 0' sweep.json
      - run: tar -czf dist/fastsweep-${{ matrix.name }}.tar.gz -C target/release fastsweep
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
