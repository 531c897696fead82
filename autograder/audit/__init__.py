"""Test the checks themselves: they accept every right answer and reject every wrong one."""

from autograder.audit.report import Flaw, Report
from autograder.audit.run import audit, audit_all

__all__ = ["Flaw", "Report", "audit", "audit_all"]
