name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The rust-version in Cargo.toml. Pinned, so that a new lint cannot fail an unrelated change.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # Some tests make mount and pid namespaces, which Ubuntu keeps from ordinary users.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # Scripts and the tests' expected text need their own line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- -D warnings
      # Git Bash would put its Unix programs on the tests' PATH, which few users have there.
      - run: cargo test --locked --no-fail-fast
        shell: pwsh
      - run: packaging/build
      - name: Run a job with the zip's programs
        shell: pwsh
        run: |
          Expand-Archive target/packages/*.zip "$env:RUNNER_TEMP/zip"
          $xrun = (Get-Item "$env:RUNNER_TEMP/zip/*/xrun.exe").FullName
          & $xrun 'exit 3'
          exit [int]($LASTEXITCODE -ne 3)
      - uses: actions/upload-artifact@v4
        with:
          name: xjob-windows
          path: target/packages/*.zip
          if-no-files-found: error

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --no-fail-fast --workspace --exclude xjob
      # The end-to-end tests are written for a recent bash and GNU's tools.
      - name: Install bash and GNU's tools
        run: |
          brew install bash coreutils findutils gnu-sed grep
          for formula in coreutils findutils gnu-sed grep; do
            echo "$(brew --prefix "$formula")/libexec/gnubin" >>"$GITHUB_PATH"
          done
          echo "$(brew --prefix bash)/bin" >>"$GITHUB_PATH"
      # Most of the others need /proc, namespaces or util-linux.
      - run: >-
          cargo test --locked --test xjob --
          checking:: context:: gate:: hooks::judging:: hooks::powershell:: json:: markers:: merging::
          reading:: setup:: structure::
