"""A result as one self-contained HTML page."""

from twopass.report.page import report_of

__all__ = ["report_of"]
