"""Pictures, pages and exports of a grammar."""

from mirage.report.exports import to_json, to_python
from mirage.report.page import report_html
from mirage.report.views import show

__all__ = ["report_html", "show", "to_json", "to_python"]
