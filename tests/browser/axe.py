"""axe-core, the accessibility checker, on a Playwright page."""

from axe_playwright_python.base import AXE_SCRIPT

THEMES = ("light", "dark")


def serious_findings(page, context="html", impacts=("serious", "critical")):
    """A line for each element that fails a rule. `context` is a selector, or axe's own form."""
    page.evaluate(AXE_SCRIPT)
    run = "context => axe.run(context, {resultTypes: ['violations']})"
    return [
        f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
        for rule in page.evaluate(run, context)["violations"]
        for node in rule["nodes"]
        if node["impact"] in impacts
    ]


def serious_findings_in_both_themes(page):
    """For a page of our own, which follows the reader's colour scheme."""
    found = []
    for theme in THEMES:
        page.emulate_media(color_scheme=theme)
        found += [f"{theme}, {line}" for line in serious_findings(page)]
    return found
