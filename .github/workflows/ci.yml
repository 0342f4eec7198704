name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  # One version, so that a tag builds the same bytes later.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run release --without-shared
      - run: target/ci/tools/bin/cargo-deny check advisories

  platform:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: osx-arm64, runner: macos-14 }
          - { platform: win-x64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install --constraint .ci/requirements.txt adbc-driver-manager pyarrow pytest
      - if: runner.os == 'Linux'
        run: pip install cargo-zigbuild==0.24.0 ziglang==0.15.2
      # Built first, since Windows cannot replace a program while a test runs it.
      - run: cargo build --locked --workspace --lib --bins --examples
      - run: cargo test --locked --workspace
      - run: cargo xtask package --platform "$PLATFORM"
      - run: pytest tests/interop/test_packages.py --packages="target/package/$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/package/${{ matrix.platform }}
          if-no-files-found: error

  real-pz:
    name: real pz (not yet run)
    needs: platform
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: linux-x64
          path: packages
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --package fake-github
      - run: dotnet tool install --global pz --version 0.17.0
      - run: pip install --constraint .ci/requirements.txt duckdb packages/*.whl
      - run: .ci/real-pz packages target/debug/fake-github
