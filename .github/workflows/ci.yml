name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The snapshot in docs/api is made with this version's rustdoc.
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_TERM_COLOR: always

jobs:
  linux:
    name: Linux
    runs-on: ubuntu-24.04
    # The first run also builds WebKit's WGSL compiler, and starts with an empty shader cache.
    timeout-minutes: 120
    env:
      # Lets the commands install system packages, such as Wine, with sudo and without asking.
      UPSWEEP_INSTALL_PACKAGES: "1"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal -c clippy,rustfmt -t wasm32-unknown-unknown,x86_64-pc-windows-msvc
      - name: Install the oldest supported Rust
        run: rustup toolchain install "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - name: Keep the fetched tools and the compiled shaders between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/upsweep
          key: upsweep-${{ github.sha }}
          restore-keys: upsweep-
      - run: .ci/run --all

  # GitHub has never run these jobs, so expect to mend them on their first run.
  other-backends:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: "macOS, Metal", os: macos-15, backend: metal }
          - { name: "Windows, DX12 with FXC", os: windows-2025, backend: dx12, compiler: fxc }
          - { name: "Windows, DX12 with DXC", os: windows-2025, backend: dx12, compiler: dxc }
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_DX12_COMPILER: ${{ matrix.compiler }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      # Both compilers come with the Windows SDK.
      - name: Put FXC and DXC on the PATH
        if: matrix.backend == 'dx12'
        shell: pwsh
        run: |
          $dxc = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\10.*\x64\dxcompiler.dll" | Select-Object -Last 1
          Add-Content $env:GITHUB_PATH $dxc.DirectoryName
      - run: cargo xtask validate-shaders --windows --quick
        if: matrix.compiler == 'fxc'
      - run: cargo xtask test --dx12
        if: matrix.backend == 'dx12'
      # The whole test suite needs the tuned path, which a device lacks with FXC because it has no subgroups.
      - run: cargo xtask test
        if: matrix.compiler != 'fxc'
