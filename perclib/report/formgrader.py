"""Points nbgrader's formgrader and its `generate_feedback` at perclib's pages."""

from traitlets.config import Config

# By name, so that loading a course's configuration imports none of it.
PARTS = "perclib.report.nbconvert_parts"


def configure(c: Config) -> None:
    """Show the marker the mark scheme, show students no secret, and run nobody's script."""
    c.HTMLExporter.preprocessors = [f"{PARTS}.MarkersView"]
    c.GenerateFeedback.exporter_class = f"{PARTS}.FeedbackExporter"
