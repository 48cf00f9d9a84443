name: Packages

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  android:
    # The image has the SDK, the NDK, a JDK and rustup.
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --target aarch64-linux-android
          rustup default stable
      - name: Build the plugin
        # Without these secrets each run makes a new key, and its APK cannot update another's.
        env:
          KEYSTORE: ${{ github.event_name != 'pull_request' && secrets.KEYSTORE_BASE64 || '' }}
          GLSLATE_KEYSTORE_PASSWORD: ${{ github.event_name != 'pull_request' && secrets.KEYSTORE_PASSWORD || '' }}
        run: |
          key=()
          if [[ -n $KEYSTORE ]]; then
            base64 --decode <<<"$KEYSTORE" >"$RUNNER_TEMP/release.keystore"
            key=(--keystore "$RUNNER_TEMP/release.keystore")
          fi
          android/build "${key[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: glslate-android
          path: target/dist/*.apk
          if-no-files-found: error

  linux:
    # The package needs a glibc as new as its builder's, so this is the oldest image.
    runs-on: ubuntu-22.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
      - name: Build the package
        run: packaging/linux
      - name: Try it
        run: |
          tar -xzf target/dist/*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          "$RUNNER_TEMP/glslate" check examples/shaders
      - uses: actions/upload-artifact@v4
        with:
          name: glslate-linux
          path: target/dist/*.tar.gz
          if-no-files-found: error
