"""axe-core, the accessibility checker, on a Playwright page."""

from axe_playwright_python.base import AXE_SCRIPT

# A theme changes nothing but colours, so the second needs only the rules about those.
THEMES = {"light": None, "dark": ["color-contrast", "link-in-text-block"]}


def serious_findings(page, context="html", impacts=("serious", "critical"), only=None):
    """A line for each element that fails a rule. `context` is a selector, or axe's own form."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    options = {"resultTypes": ["violations"]} | ({"runOnly": only} if only else {})
    found = page.evaluate(
        "([context, options]) => axe.run(context, options).then(r => r.violations)",
        [context, options],
    )
    return [
        f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in impacts
    ]


def serious_findings_in_both_themes(page):
    """For a page of our own, which follows the reader's colour scheme."""
    found = []
    for theme, rules in THEMES.items():
        page.emulate_media(color_scheme=theme)
        found += [f"{theme}, {line}" for line in serious_findings(page, only=rules)]
    return found
