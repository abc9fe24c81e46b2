"""Points nbgrader's formgrader and its `generate_feedback` at perclib's pages."""

from pathlib import Path

from traitlets.config import Config

# By name, so that loading a course's configuration imports none of it.
PARTS = "perclib.report.nbconvert_parts"
TEMPLATES = Path(__file__).with_name("templates")


def configure(c: Config) -> None:
    """Show the marker the mark scheme, show students no secret, and run nobody's script."""
    c.HTMLExporter.preprocessors = [f"{PARTS}.MarkersView"]
    c.HTMLExporter.extra_template_paths = [str(TEMPLATES)]
    c.HTMLExporter.template_file = "formgrade.html.j2"
    # Otherwise a notebook is validated again after each of a dozen idle preprocessors.
    c.HTMLExporter.optimistic_validation = True
    c.GenerateFeedback.exporter_class = f"{PARTS}.FeedbackExporter"
