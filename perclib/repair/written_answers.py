"""Gathers each answer that a person marks, so that none is taken for blank by mistake."""

from rapidfuzz import fuzz, process

from perckit.checking.reading.statements import MAGIC, statements
from perckit.saved_cell import with_stub_whole
from perclib.repair.draft import Cell, Draft
from perclib.repair.findings import listed
from perclib.repair.template import Place, Template, lines_of


def gather_written(draft: Draft) -> None:
    """Leave one cell in each written answer's place."""
    places = [place for place in draft.template.answers if not place.is_code_answer]
    texts = {place.label: _gather(draft, place) for place in places}
    blank = [label for label, count in texts.items() if not count]
    strays = (cell for cell in draft.cells if _has_stray_text(cell, draft.template))
    # An answer put together from several cells may have taken in another's.
    if blank and (max(texts.values()) > 1 or any(strays)):
        draft.review(
            f"Found no answer to {listed(blank)}, but the student has written text elsewhere."
        )


def point_to_code_beside(draft: Draft) -> None:
    """Code that a person marks need define nothing, so it is known only by where it stands."""
    for place in draft.template.code_answers:
        (answer,) = draft.copies(place)
        if place.is_graded and place.is_untouched(answer.source) and (near := draft.beside(place)):
            answer.source += "\n# See the student's own cells beside this one."
            count = f"{len(near)} new cell(s)"
            draft.review(f"{place.subject} is untouched, but has {count} beside it.")


def _gather(draft: Draft, place: Place) -> int:
    """Returns the number of texts that make up the answer."""
    cells, own = draft.cells, draft.copies(place)
    parts = [c for c in own if c.attachments or not place.is_untouched(with_stub_whole(c.source))]
    if not parts and {line for cell in own for line in lines_of(cell.source)} < place.line_set:
        parts = [cell for cell in own if cell.source.strip()]  # "delete what does not apply"
    texts = list(dict.fromkeys(cell.source for cell in parts))
    if len(texts) > 1 and cells.index(parts[-1]) - cells.index(parts[0]) >= len(own):
        draft.review(f"{place.subject} has copies that differ. It now shows them all.")
    if not parts:
        parts = [cell for cell in draft.beside(place) if _is_prose(cell, draft.template)]
        typed = _typed_into_question(draft, place) if own or not parts else []
        texts = list(dict.fromkeys([*typed, *(cell.source for cell in parts)]))
        # With its own cell gone or stripped of metadata, text in its place is surely the answer.
        if texts and (own or typed):
            draft.review(f"{place.subject} is blank; took the text beside it as the answer.")
        elif texts:
            draft.note(f"Recognised {place.label} by where it stands.")
    pictures = {name: bundle for cell in parts for name, bundle in cell.attachments.items()}
    text = "\n\n".join(texts) if texts else place.released
    old = [*own, *parts]
    position = cells.index(old[0]) if old else len(cells)
    cells.insert(position, Cell(place.kind, text, attachments=pictures, place=place))
    draft.remove(old)
    return len(texts)


def _typed_into_question(draft: Draft, place: Place) -> list[str]:
    question = draft.template.places[place.index - 1]
    if not place.index or question.is_answer or question.kind == "code":
        return []
    return [text for cell in draft.copies(question) if (text := new_prose(cell, question))]


def new_prose(cell: Cell, place: Place) -> str:
    """What a student added to the instructor's text, less lines that an erratum would explain."""

    def is_new(line: str) -> bool:
        close = process.extractOne(line, place.lines, scorer=fuzz.ratio, score_cutoff=90)
        return close is None or line.startswith(close[0])

    return "\n".join(filter(is_new, lines_of(cell.typed_text)))


def _has_stray_text(cell: Cell, template: Template) -> bool:
    if not (place := cell.place):
        return _is_prose(cell, template)
    return place.kind != "code" and not place.is_answer and bool(new_prose(cell, place))


def _is_prose(cell: Cell, template: Template) -> bool:
    """Text, or a code cell that holds only comments or sentences."""
    if cell.kind != "code":
        return bool(cell.source.strip())
    lines = lines_of(MAGIC.sub("", cell.source))
    own = [line for line in lines if {line, line[2:]}.isdisjoint(template.lines)]
    words = " ".join(own).split()  # not a stub's lines, even if commented out
    prose = sum(word.strip("#.,;?!'\"").isalpha() for word in words)
    is_code = any(s.binds or s.uses for s in statements(cell.source))
    return not is_code and len(words) >= 3 and prose >= 0.6 * len(words)
