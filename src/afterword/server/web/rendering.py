"""The template engine. It escapes everything, so an agent's text stays text."""

import functools
import math
import re
import time
from typing import Any

import jinja2
from markupsafe import Markup

from afterword.core.clock import day, iso
from afterword.core.estimate import Estimate
from afterword.core.text import count, printable
from afterword.learning.patterns.model import SELF_REPORT
from afterword.learning.review import Review
from afterword.learning.trust.calibration import CAVEAT
from afterword.server.web.wording import plain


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
    environment.filters |= {"plain": plain, "prose": _prose, "name": _name, "likely": _likely}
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


def _likely(estimate: Estimate, spec: str = ".1f") -> str:
    """The interval alone, in words."""
    ends = (estimate.low, estimate.high)
    low, high = (format(Estimate(end, None, None, "", 0), spec).split()[0] for end in ends)
    return "" if None in ends else f"likely {low} to {high}"


def _prose(text: str, limit: int = 4000) -> Markup:
    """Someone's sentence, with what they put in backticks set as code."""
    parts = re.split(r"`([^`]+)`", printable(text, limit))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )


def _name(text: str, limit: int = 44) -> str:
    """Long names tend to differ at their ends, so one is cut in the middle."""
    text = printable(text, 2000)
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def report_page(review: Review, project_name: str) -> str:
    return render(
        "report.html", review=review, project=project_name, caveat=CAVEAT, self_report=SELF_REPORT
    )
