"""Hints that several commands give."""

from afterword.cli.base import Hint

REVIEW = Hint("Run `afterword review` to see what needs attention.")


PROPOSE = Hint(
    "Run `afterword patterns apply` to write each lesson into your working tree, or "
    "`afterword review --propose` for a branch each."
)


INIT = Hint("Run `afterword init` so that agents here report on their work.")
