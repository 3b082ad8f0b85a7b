name: Release

# Started by hand. With changesets waiting it opens a pull request for the new version, and with none it publishes.
on: workflow_dispatch

concurrency: release

permissions:
  contents: write
  pull-requests: write
  id-token: write # npm trusts this workflow, and needs no token

jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    environment: npm
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          # The lockfile is kept on the oldest Node that is supported, as it fixes the version of better-sqlite3.
          node-version: 20
      - run: npm ci
      - run: npm test && npm run test:services && npm run lint:packages && npm run test:install
      - id: changesets
        uses: changesets/action@v1
        with:
          version: npm run release:version
          title: Release a new version
          commit: Release a new version
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      # Trusted publishing needs npm 11.5.1 and Node 22.14.
      - if: steps.changesets.outputs.hasChangesets == 'false'
        uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - if: steps.changesets.outputs.hasChangesets == 'false'
        run: bash .ci/publish && git push --tags
