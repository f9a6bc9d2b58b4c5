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

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86-64 }
          - { os: ubuntu-22.04-arm, name: linux-arm64 }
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
        run: pip install dist/*.whl && fastsweep strategies/example-tuned/grid.toml --seeds 64
      - run: tar -czf dist/fastsweep-${{ matrix.name }}.tar.gz -C target/release fastsweep
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
