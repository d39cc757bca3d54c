# Builds the archives for a tag such as v0.1.0, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions: {}

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    # macOS has never been built, and must not hold up Linux.
    continue-on-error: ${{ startsWith(matrix.runner, 'macos') }}
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: '1.95'
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Check that the tag names the version
        run: |
          id=$(cargo pkgid --locked --package workstead)
          if [ "v${id##*[#@]}" != "$GITHUB_REF_NAME" ]; then
            echo "The tag is $GITHUB_REF_NAME, but Cargo.toml has ${id##*[#@]}." >&2
            exit 1
          fi
      - run: scripts/release-archive
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: target/dist/
          if-no-files-found: error

  # The one job that may write runs none of the repository's code, nor its dependencies'.
  draft:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes 'See CHANGELOG.md.' ./workstead-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
