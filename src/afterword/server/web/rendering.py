"""The template engine. It escapes everything, so an agent's text stays text."""

import functools
import math
import time
from typing import Any

import jinja2

from afterword.core.clock import day, iso
from afterword.core.estimate import Estimate
from afterword.core.text import count, printable
from afterword.learning.patterns.model import SELF_REPORT
from afterword.learning.review import Review
from afterword.learning.trust.calibration import CAVEAT


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("afterword.server.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"day": day, "counted": count, "estimate": _estimate, "sqrt": math.sqrt}
    environment.filters |= {"iso": iso, "moment": _moment, "ago": _ago, "cut": printable}
    environment.filters["thousands"] = "{:,}".format
    return environment


def _moment(at: float, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.gmtime(at))


def _ago(at: float) -> str:
    minutes = int(time.time() - at) // 60
    if not -1 <= minutes < 30 * 24 * 60:
        return day(at)
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"


def _estimate(estimate: Estimate, spec: str = ".1f") -> str:
    return "–" if estimate.value is None else format(estimate, spec)


def report_page(review: Review, project_name: str) -> str:
    return render(
        "report.html", review=review, project=project_name, caveat=CAVEAT, self_report=SELF_REPORT
    )
