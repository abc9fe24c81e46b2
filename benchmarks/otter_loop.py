"""Grade each notebook of submitted/ with otter-grader, in one process and without Docker."""

import json
from pathlib import Path

from otter.api import grade_submission

if __name__ == "__main__":
    passed = {}
    for notebook in sorted(Path("submitted").resolve().glob("*/*/*.ipynb")):
        results = grade_submission(str(notebook), str(Path("autograder.zip").resolve()), quiet=True)
        passed[notebook.parts[-3]] = {name: t.passed_all for name, t in results.results.items()}
    Path("otter.json").write_text(json.dumps(passed))
