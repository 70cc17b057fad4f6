name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  install:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: tools/try-install

  build:
    strategy:
      matrix:
        include:
          # The oldest runner, so that the program needs no new glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, platform: linux }
          - { os: macos-latest, target: aarch64-apple-darwin, platform: darwin }
          - { os: macos-latest, target: x86_64-apple-darwin, platform: darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, platform: win32, ending: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: afterimage${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      # OpenH264 takes its x86 assembly only if nasm is there.
      - if: startsWith(matrix.target, 'x86_64')
        run: |
          case $PLATFORM in
            linux) sudo apt-get update -qq && sudo apt-get install -y -qq nasm ;;
            darwin) brew install nasm ;;
            win32) choco install -y nasm && echo 'C:\Program Files\NASM' >>"$GITHUB_PATH" ;;
          esac
      - run: cargo build --locked --release --target "$TARGET"
      - run: |
          mkdir dist
          cp "target/$TARGET/release/$PROGRAM" .
          tar -czf "dist/afterimage-$TARGET.tar.gz" "$PROGRAM" LICENSE NOTICE
          tools/bundle "$PROGRAM" "$PLATFORM" "dist/afterimage-$TARGET.mcpb"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: [install, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: tools/package dist "$GITHUB_REPOSITORY_OWNER" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
