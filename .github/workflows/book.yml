name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - run: git config --global core.autocrlf false # some tests compare files byte for byte
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: runner.os == 'Linux'
        name: Let the marker confine its kernels
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install -r requirements.txt
      - run: python -m pytest -q -n auto
        env:
          OMP_NUM_THREADS: "1"

  oldest-libraries:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: >-
          python -m pip install -e ".[book]"
          numpy==2.0.2 scipy==1.14.1 pandas==2.2.3 matplotlib==3.8.4 scikit-learn==1.6.1
      # An older scikit-learn cannot use the models that a newer one stored.
      - run: python -m pytest -q -n auto tests/unit --ignore tests/unit/test_stored.py

  in-browser:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Let the marker confine its kernels
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch Pyodide
        run: |
          curl -fsSL https://github.com/pyodide/pyodide/releases/download/0.27.7/pyodide-0.27.7.tar.bz2 | tar -xj -C "$RUNNER_TEMP"
          echo "PYODIDE=$RUNNER_TEMP/pyodide" >> "$GITHUB_ENV"
      - run: make book .venv/.with-browser
      - run: .venv/bin/pytest -q -n 2 --dist load tests/site/test_live_cells.py tests/site/test_in_browser.py

  build:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - id: pages
        uses: actions/configure-pages@v6
      - run: make book
        env:
          # Readers could not follow a link to a private repository, nor could Colab.
          PUBLISHED: >-
            ${{ steps.pages.outputs.base_url }}
            ${{ !github.event.repository.private && format('{0}/{1}', github.server_url, github.repository) || '' }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          include-hidden-files: true # .nojekyll

  publish:
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployed.outputs.page_url }}
    steps:
      - id: deployed
        uses: actions/deploy-pages@v5

  colab:
    needs: publish
    if: ${{ !github.event.repository.private }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          name: github-pages
          path: ${{ runner.temp }}
      # Colab opens a notebook only from a repository, so the readers' copies get a branch.
      - name: Replace the branch that Colab reads
        run: |
          git switch --orphan colab-notebooks
          tar -xf "$RUNNER_TEMP/artifact.tar" --wildcards --strip-components=2 './full/*.ipynb'
          git add .
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Notebooks of $GITHUB_SHA"
          git push --force origin colab-notebooks
