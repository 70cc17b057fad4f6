# The contract suite on an Android emulator and an iOS simulator. This workflow has never run.
name: devices (never run)

on:
  workflow_dispatch:

permissions:
  contents: read

env:
  # The tests share one device, and the last of them takes it away.
  RUST_TEST_THREADS: 1

jobs:
  android:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      UNPLUG_COMMAND: adb emu kill
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq nasm
      - run: cargo test --locked --test integration --no-run
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: 34
          target: google_apis
          arch: x86_64
          profile: pixel_6
          disable-animations: false
          # Each line runs in a shell of its own. The first two keep Chrome's welcome screen away.
          script: |
            adb shell 'echo _ --disable-fre --no-first-run --no-default-browser-check >/data/local/tmp/chrome-command-line'
            adb shell am set-debug-app --persistent com.android.chrome
            cargo test --locked --test integration real_android -- --ignored --nocapture

  ios:
    runs-on: macos-latest
    timeout-minutes: 60
    env:
      UNPLUG_COMMAND: xcrun simctl shutdown all
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: brew install cameroncooke/axe/axe
      - run: cargo test --locked --test integration --no-run
      - name: Boot an iPhone
        run: |
          udid=$(xcrun simctl list devices available -j | jq -r '[.devices[][] | select(.name | startswith("iPhone"))][-1].udid')
          xcrun simctl bootstatus "$udid" -b
      - run: cargo test --locked --test integration real_ios -- --ignored --nocapture
