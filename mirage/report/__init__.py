"""Pictures, pages and exports of a grammar."""

from mirage.report.json_export import to_json
from mirage.report.page import report_html
from mirage.report.python_export import to_python
from mirage.report.short_exports import to_formula, to_sql
from mirage.report.views import show

__all__ = ["report_html", "show", "to_formula", "to_json", "to_python", "to_sql"]
