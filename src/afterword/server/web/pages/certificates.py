"""The pages of measurements: the list, a certificate, and a comparison of two functions."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from afterword.measure.comparing import usage_remarks
from afterword.server.views import certificates
from afterword.server.web.view import Seen, page_of

router = APIRouter()


@router.get("/certificates")
def listing(view: Seen) -> HTMLResponse:
    page = view.paged(certificates.measurement_files(view.project), 10)
    columns = {
        "function": lambda one: one.function,
        "correct": lambda one: one.correct.value,
        "trials": lambda one: one.trials,
        "status": lambda one: one.status,
    }
    summaries = map(certificates.summarise, page.items)
    rows = [
        (summary, view.ordered(summary.functions, columns, "-correct")) for summary in summaries
    ]
    return view.show("certificates", page=page, rows=rows)


@router.get("/certificate")
def one(view: Seen) -> HTMLResponse:
    name, function = view.query.get("id", ""), view.query.get("function", "")
    return page_of(certificates.certificate_page(view.project, name, function))


@router.get("/compare")
def comparison(view: Seen) -> HTMLResponse:
    asked = (view.query.get(name, "") for name in ("id", "candidate", "baseline"))
    summary, compared = certificates.compare(view.project, *asked)
    remarks = usage_remarks(compared.usage, compared.candidate)
    return view.show("compare", summary=summary, compared=compared, remarks=remarks)
