name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: { python-version: "3.11", cache: pip, cache-dependency-path: crates/python/requirements-dev.txt }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: "17" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: bash .ci/run
      # The cache is for Cargo's builds, and would keep only a part of a Python environment.
      - if: always()
        run: rm -rf target/python

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: { python-version: "3.11", cache: pip, cache-dependency-path: crates/python/requirements-dev.txt }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked
      - run: cargo xtask python -- -k "not spark"
      - if: always()
        run: rm -rf target/python

  # One wheel for each platform serves every Python from 3.11 on.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          args: --locked --manifest-path crates/python/Cargo.toml --out wheels
          manylinux: auto
          sccache: true
      - run: pip install wheels/*.whl
      - run: python -c "import driftlearn as d; assert d.evaluate(d.Classifier(), *d.generate('sea', 2000)).accuracy > 0.8"
      - uses: actions/upload-artifact@v7
        with: { name: "wheel-${{ matrix.os }}", path: wheels }

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo check --locked --package driftlearn-cli --no-default-features
      - run: cargo package --workspace --locked
      - uses: taiki-e/install-action@v2
        with: { tool: cargo-deny }
      - run: cargo deny check licenses

  # The last release is the latest tag that starts with v. Until there is one, it is main.
  api:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: stable
      MAIN: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      - run: rustup toolchain install stable --profile minimal
      - uses: taiki-e/install-action@v2
        with: { tool: cargo-semver-checks }
      - run: |
          release=$(git describe --tags --abbrev=0 --match 'v*' HEAD^ || echo "$MAIN")
          cargo semver-checks --workspace --baseline-rev "$release" --release-type minor
