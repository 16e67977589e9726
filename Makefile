PYTHON ?= python3
PORT ?= 8000
# The cores go to tests side by side, not to small matrices.
test quick: export OPENBLAS_NUM_THREADS = 1
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(PATH)

SYNC = UV_PROJECT_ENVIRONMENT=.venv .tools/bin/uv sync --quiet --frozen --inexact \
	--compile-bytecode --python $(shell $(PYTHON) -c 'import sys; print(sys._base_executable)')

.PHONY: book serve key pdf test quick lint lab bench record reader-tools test-tools clean

book: reader-tools  ## run every chapter and write _build/html
	.venv/bin/jupyter-book build .

serve: book  ## serve the site to this computer, so that Python can run in its pages
	.venv/bin/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

key: reader-tools  ## write the problem sets' marking key to _build/key, outside the site
	.venv/bin/jupyter-book build key --all -W --path-output _build/key

pdf: book  ## print the site to _build/slopes-and-tails.pdf, and link the site to it
	$(SYNC) --extra pdf
	.venv/bin/python -m book.pdf
	.venv/bin/jupyter-book build .

test: test-tools book  ## the build, then every test
	.venv/bin/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

quick: test-tools  ## the tests that need no build, browser or long simulation
	.venv/bin/pytest -n auto --maxprocesses 4 --dist loadfile -m "not slow"

lint: test-tools
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

lab: .tools/bin/uv  ## open the chapters as live notebooks
	$(SYNC) --extra lab
	bash postBuild
	.venv/bin/jupyter lab --allow-root

bench: test-tools  ## time the reports, the simulations and the build
	$(SYNC) --group bench
	.venv/bin/python -m benchmarks

record: reader-tools  ## run one chapter and fill its blank ledger rows: CHAPTER=selection/11-retests
	.venv/bin/python -m book.record chapters/$(CHAPTER).md

reader-tools: .tools/bin/uv
	@echo "Setting up .venv"
	@$(SYNC)

test-tools: .tools/bin/uv
	@echo "Setting up .venv for tests"
	@$(SYNC) --extra lab --extra pdf --group test

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check "uv>=0.14,<0.15"

clean:
	rm -rf _build
