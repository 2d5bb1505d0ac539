"""MCP over HTTP. It keeps no session, so any worker can answer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from starlette.routing import Route

from afterword.core.installation import missing_extra
from afterword.server.web.guard import MIXED_PATHS


@asynccontextmanager
async def mounted(app: FastAPI) -> AsyncIterator[None]:
    """The application's lifespan."""
    try:
        from mcp.server.streamable_http_manager import (
            StreamableHTTPASGIApp,
            StreamableHTTPSessionManager,
        )

        from afterword.server.mcp.server import http_server
    except ModuleNotFoundError:
        error = missing_extra("mcp", "The route /mcp")
        refusal = JSONResponse({"code": error.code, "message": str(error)}, 501)
        app.router.routes += [Route(path, refusal) for path in MIXED_PATHS]
        yield
        return
    # The guard has already checked the caller's site and token.
    manager = StreamableHTTPSessionManager(
        http_server(app.state.hosting), json_response=True, stateless=True
    )
    endpoint = StreamableHTTPASGIApp(manager)
    app.router.routes += [Route(path, endpoint, methods=["POST"]) for path in MIXED_PATHS]
    async with manager.run():
        yield
