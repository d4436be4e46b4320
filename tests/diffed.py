"""A diff as the report shows it."""

from mirage.notebook import _environment
from mirage.report.diffs import diff


def diff_html(grammar, expected, got):
    side = _environment().get_template("report/examples.html").module.side
    return tuple(map(str, map(side, diff(grammar, expected, got), ("del", "ins"))))
