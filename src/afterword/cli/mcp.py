"""afterword mcp"""

import contextlib

import click

from afterword.cli.base import json_option
from afterword.core.installation import missing_extra


@click.command("mcp")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False),
    help="For a host that does not start it in the project's folder.",
)
@json_option
def command(project: str | None, as_json: bool) -> None:
    """Serve MCP on standard input and output: emit a signal, get the briefing, ask for signs, list
    patterns, escalate.
    """
    try:
        from afterword.server.mcp.server import serve_stdio
    except ModuleNotFoundError:
        raise missing_extra("mcp", "`afterword mcp`") from None
    with contextlib.chdir(project or "."):
        serve_stdio()
