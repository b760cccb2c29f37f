# Publish the phone app on GitHub Pages. docs/publishing.md tells how to switch it on.
name: Publish the app

on: workflow_dispatch

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install .
      - name: Build the site
        env:
          MODEL: ${{ vars.MAIZESCAN_MODEL }}
          SEVERITY_MODEL: ${{ vars.MAIZESCAN_SEVERITY_MODEL }}
          NOTES: ${{ vars.MAIZESCAN_NOTES }}
        run: >-
          maizescan app build site ${MODEL:+--model "$MODEL"} ${SEVERITY_MODEL:+--severity-model "$SEVERITY_MODEL"}
          ${NOTES:+--notes "$NOTES"}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
