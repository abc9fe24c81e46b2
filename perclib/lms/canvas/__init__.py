"""Canvas, by its files: its download, its gradebook and Re-Upload Submissions."""

from perclib.lms.canvas.download import NAME, uploads
from perclib.lms.canvas.gradebook import TEMPLATE_MENU, roster, sheet
from perclib.lms.canvas.reupload import feedback

__all__ = ["NAME", "TEMPLATE_MENU", "feedback", "roster", "sheet", "uploads"]
