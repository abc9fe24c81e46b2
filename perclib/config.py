"""How perclib extends nbgrader. A course's nbgrader_config.py calls `configure`."""

from traitlets.config import Config

from perclib.course.folder import put_scripts_on_path


def configure(c: Config) -> None:
    """Make nbgrader's own commands and its formgrader agree with perclib's."""
    put_scripts_on_path()
    c.CourseDirectory.solution_directory = "solutions"
    # A fresh clone has release/ but no gradebook, which nbgrader would skip and leave empty.
    c.GenerateAssignment.force = True
    after_clear_solutions = 4
    c.GenerateAssignment.preprocessors.insert(
        after_clear_solutions, "perclib.authoring.release_steps.KeepBlanksOnly"
    )
    c.GenerateAssignment.preprocessors.insert(
        1, "perclib.authoring.adapting.preprocessor.FillInMarks"
    )
    c.GenerateAssignment.preprocessors.insert(1, "perclib.authoring.release_steps.AddHiddenTests")
    before_last_checksums = -2
    c.GenerateAssignment.preprocessors.insert(
        before_last_checksums, "perclib.authoring.release_steps.ClearTraces"
    )
    c.GenerateAssignment.post_convert_hook = (
        "perclib.authoring.build.released_files.keep_files_back"
    )
    c.ClearMarkScheme.check_attachment_leakage = False  # that step takes them out
    # Preprocessors would come too late: nbgrader has by then refused a file with a BOM or another
    # name. These two reach those steps, and are given by name so that nothing is imported yet.
    c.Autograde.pre_convert_hook = "perclib.grading.autograde.expect_notebooks"
    c.Autograde.exporter_class = "perclib.grading.autograde.Grader"
    c.ExportApp.plugin_class = "perclib.lms.export.nbgrader_export.CsvExport"
    # Show the marker the mark scheme, show students no secret, and run nobody's script.
    c.HTMLExporter.preprocessors = ["perclib.report.nbconvert_parts.MarkersView"]
    c.GenerateFeedback.exporter_class = "perclib.report.nbconvert_parts.FeedbackExporter"
