name: Release

# Started by hand. With changesets waiting it opens a pull request for the new version, and with none it publishes.
on: workflow_dispatch

concurrency: release

permissions:
  contents: write
  pull-requests: write
  id-token: write # for provenance

jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    environment: npm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          # The lockfile is kept on the oldest Node that is supported, as it fixes the version of better-sqlite3.
          node-version: 20
      - run: npm ci
      - run: npm test && npm run test:services && npm run lint:packages && npm run test:install
      - uses: changesets/action@v1
        with:
          version: npm run release:version
          publish: bash .ci/publish
          title: Release a new version
          commit: Release a new version
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          NPM_CONFIG_PROVENANCE: true
