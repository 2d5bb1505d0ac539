"""The route of the reports."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request

from afterword.server.insights.report import REPORTS
from afterword.server.insights.report import report as make_report
from afterword.server.web.context import hosting_of

router = APIRouter(prefix="/v1", tags=["insights"])


@router.get("/insights/{report}", responses={404: {"description": "It lists the reports."}})
def insights(
    request: Request,
    report: Annotated[str, Path(json_schema_extra={"enum": list(REPORTS)})],
    days: int = 7,
    top: int = 50,
    skill: str = "",
) -> dict[str, Any]:
    """`{report, days, rows}`. `days` is clamped to 90, and `top` to 200."""
    return make_report(hosting_of(request), request.state.project, report, days, top, skill)
