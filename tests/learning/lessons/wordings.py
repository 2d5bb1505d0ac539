"""Model-labelled sentences for the choice of a remedy, and for "written but not followed"."""

# A trouble, and what mends it in other words. Each remedy is unrelated to the other troubles.
MENDED = [
    ("The skill omits the database migration step.", "Ran alembic upgrade head before starting."),
    ("The docs omit that protobuf stubs must be generated.", "Called make proto first."),
    ("Nothing says how to authenticate to the registry.", "Did docker login with the CI token."),
    ("The guide does not cover a port that is already taken.", "Killed the old listener on 8080."),
    ("No mention that the API throttles bursts.", "Added exponential backoff after each 429."),
    ("The runbook ignores daylight saving time.", "Converted all timestamps to UTC."),
    ("The skill never says which Node version is needed.", "Switched to 20 with nvm."),
    ("A new route leaves the route index stale.", "Rebuilt it with `python reindex.py`."),
    ("Large CSV exports run out of memory.", "Streamed the rows in chunks of 10,000."),
    (
        "The instructions miss that the disk fills up during builds.",
        "Freed space by pruning caches.",
    ),
    ("Snapshot tests break after any UI change.", "Regenerated them with jest -u."),
    ("The skill does not say how to handle scanned PDFs.", "Ran OCR on the pages with tesseract."),
    (
        "The self-signed certificate on staging is rejected.",
        "Pointed curl at the internal CA bundle.",
    ),
    ("The checkout lacks the vendored libraries.", "Ran git submodule update --init."),
]

# Advice, a line of instructions, and whether the line gives that advice.
SAID = [
    ("No, use uv, not pip.", "Always use uv to install packages; never pip.", True),
    ("Don't push to main.", "Never push to main.", True),
    ("Run the schema check before a release.", "Always run schema checks before releasing.", True),
    ("`uv run pytest`", "Run the tests with `uv run pytest`.", True),
    ("`python3 -m pytest`", "python3 -m pytest tests/", True),
    ("Ran `make proto` before building.", "Generate the stubs first: `make proto`.", True),
    ("Rebuilt it with `python reindex.py`.", "After adding a route, run python reindex.py.", True),
    ("use npm not pnpm", "The npm registry is reached through a cache.", False),
    ("use npm not pnpm", "Prefer pnpm over npm.", False),
    ("No, use uv, not pip.", "Install packages with pip.", False),
    ("No, use uv, not pip.", "Use pip, not uv.", False),
    ("No, use uv, not pip.", "Do not use uv.", False),
    ("no, use uv", "Use poetry.", False),
    ("no, use uv", "uv.lock is generated.", False),
    ("Stop using npm, this repo uses pnpm.", "Use npm for everything in this repo.", False),
    ("Don't push to main.", "Push to main when the tests pass.", False),
    ("Don't push to main.", "Never force-push a shared branch.", False),
    ("Don't push to main.", "The main branch is deployed nightly.", False),
    ("Don't edit the generated files.", "Don't edit the lock files.", False),
    ("Don't edit the generated files.", "Generated files are in build/.", False),
    ("Run the linter before you commit.", "Run the tests before you commit.", False),
    ("Use tabs for indentation.", "Use spaces for indentation.", False),
    ("`uv run pytest -q`", "Run the tests with `pytest -q`.", False),
    ("`uv run pytest -q`", "Lint with `uv run ruff check`.", False),
    ("`uv run pytest -q`", "Never run `uv run pytest` here.", False),
    ("`npm run test:unit`", "Run `npm run test`.", False),
    ("Ran `make proto` before building.", "Run `make` to build.", False),
    (
        "Ran the database migrations before deploying.",
        "Back up the database before deploying.",
        False,
    ),
    ("Ran the database migrations before deploying.", "Deploy the service.", False),
    ("Use Python 3.12.", "Use Python 3.11.", False),
    ("Write commit messages in the imperative.", "Write short commit messages.", False),
]
