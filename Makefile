PYTHON ?= python3
BIN := .venv/bin
# Left empty, it is the year in book/course/course.yml.
YEAR ?=
# The exams' questions, by name. Left empty, a year's papers stay as they are. `draw` draws them.
MAIN ?=
RESIT ?=
# The site's address and its repository's, with a space between. Left empty, the site names neither.
export PUBLISHED ?=
# An unpacked Pyodide, to put in the site. Left empty, a reader's browser fetches it from Pyodide's own host.
export PYODIDE ?=
READY := .venv/.installed
IS_SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
BUILD := $(BIN)/jupyter-book build . -W -n --keep-going

.PHONY: book test test-site test-wheel lint lab edit refresh bench pdf course grade gradebook clean

book: $(READY)
	$(BUILD)

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto

test-site: book .venv/.with-browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto tests/site

test-wheel: .venv/.with-wheel
	$(BIN)/python tests/tools/check_wheel.py

lint: .venv/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: book
	$(BIN)/python -m book._tools.copies.lab my-notebooks

edit: .venv/.with-edit
	$(BIN)/jupyter lab book

refresh: $(READY)
	$(BIN)/python -m book._tools.refresh $(NOTEBOOKS)

# It borrows the tests' exact arithmetic and their made-up class.
bench: .venv/.with-bench $(if $(PYODIDE),book .venv/.with-browser)
	PYTHONPATH=tests/tools/exact:tests/tools/fixtures $(BIN)/python -m book._tools.bench

course: $(READY)
	$(BIN)/python -m book._tools.course.handouts $(if $(YEAR),--year $(YEAR)) \
	  --main "$(MAIN)" --resit "$(RESIT)"

# book/reference/marking.md has the settings. A folder of marks remembers those that are left out.
grade: $(READY)
	$(BIN)/python -m book._tools.course.grade $(if $(YEAR),--year $(YEAR)) \
	  $(if $(TIME_LIMIT),--seconds $(TIME_LIMIT)) $(if $(filter yes,$(UNCONFINED)),--unconfined) \
	  $${STUDENT:+"--student=$$STUDENT"} $${CLASS:+"--class-list=$$CLASS"} \
	  $${COLUMN:+"--column=$$COLUMN"} -- "$$SUBMISSIONS"

gradebook: $(READY)
	$(BIN)/python -m book._tools.course.gradebook

pdf:
	@command -v xelatex >/dev/null && command -v latexmk >/dev/null || { \
	  echo "The PDF needs XeLaTeX and latexmk: install TeX Live or MacTeX. On Debian or Ubuntu:"; \
	  echo "  apt-get install --no-install-recommends texlive-xetex texlive-latex-extra texlive-latex-recommended texlive-fonts-recommended latexmk fonts-freefont-otf xindy tex-gyre"; \
	  exit 1; }
	$(MAKE) $(READY)
	rm -f _build/latex/lossbounds.pdf
	LATEXMKOPTS="-halt-on-error -silent" $(BUILD) --builder pdflatex
	@test -f _build/latex/lossbounds.pdf && echo "Wrote _build/latex/lossbounds.pdf"

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c '$(IS_SUPPORTED)' || { \
	  echo "The book needs Python 3.11 to 3.14, and $(PYTHON) is not one of them. Install one from python.org,"; \
	  echo "and name it, as in: make PYTHON=python3.12"; exit 1; }
	$(BIN)/python -c '$(IS_SUPPORTED)' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	-test ! -e .git || git config diff.notebook.textconv "$(PYTHON) tests/tools/notebook_text.py"
	touch $@

# Each of these extras of pyproject.toml serves one target.
.venv/.with-%: $(READY)
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[$*]"
	touch $@
