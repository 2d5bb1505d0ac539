"""Set each line of the instructions beside the repository and the sessions."""

from afterword.learning.audit.finding import AuditFinding
from afterword.learning.audit.run import audit

__all__ = ["AuditFinding", "audit"]
