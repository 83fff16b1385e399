name: Checks

on:
  push:
    branches: [main]
  pull_request:
  # A new release of a dependency can break an install that nobody has touched.
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, make test-installs, make test-oldest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv && ${{ matrix.command }}
