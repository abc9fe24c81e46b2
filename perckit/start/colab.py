"""Takes in a correction on Colab, where the notebook lives in Drive and cannot be rewritten."""

from importlib import import_module
from pathlib import Path

from perckit.checking.output.render import note_bundle, show
from perckit.open_notebook import colab_notebook
from perckit.start import merge
from perckit.start.folders import ORIGINALS
from perckit.start.working_copies import lessons, versions

INSTALLED = Path(__file__).parents[1]


def offer_correction() -> None:
    """If the zip corrects the open notebook, download a merged copy, and leave this one be."""
    work = colab_notebook()
    releases = {
        name: merge.read(files[-1].read_bytes())
        for lesson in lessons(INSTALLED)
        for name, files in versions(INSTALLED / ORIGINALS / lesson).items()
        if name.suffix == ".ipynb"
    }
    name = max(releases, key=lambda name: merge.resemblance(work, releases[name]))
    release = releases[name]
    if merge.resemblance(work, release) <= merge.SAME_LESSON:
        return  # the zip of another lesson
    if merge.is_corrected_by(work, release):
        merged, changes = merge.merge(work, release)
        if changes:
            (file := Path(f"{name.stem}-corrected.ipynb")).write_bytes(merge.as_bytes(merged))
            steps = (
                f"`{file}` is being downloaded, with the corrections and all your answers. Choose "
                "File → Upload notebook, and go on in that one. This one stays as it is."
            )
            show(note_bundle("Your instructor has corrected this lesson", steps, *changes))
            import_module("google.colab.files").download(str(file))
    elif merge.released_lines(work) != merge.released_lines(release):
        steps = "Choose Runtime → Disconnect and delete runtime, then give this cell the newer zip."
        show(note_bundle("This zip is older than your notebook, and so are its checks", steps))
