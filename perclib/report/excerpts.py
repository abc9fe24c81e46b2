"""The few lines of an answer around the one that a verdict points at."""

from markupsafe import Markup

from perclib.report.prose import displayable

AROUND = 2


def excerpt(answer: str, line: int) -> Markup:
    lines = list(enumerate(answer.split("\n"), start=1))[max(line - 1 - AROUND, 0) : line + AROUND]
    row = Markup("{} {}  {}")
    rows = [
        Markup("<mark>{}</mark>").format(row.format("→", f"{number:3}", displayable(text)))
        if number == line
        else row.format(" ", f"{number:3}", displayable(text))
        for number, text in lines
    ]
    return Markup('<pre class="code excerpt">{}</pre>').format(Markup("\n").join(rows))
