"""Which cases hold a tie: those on which it matters whether a right answer says < or <=."""

import ast
from collections.abc import Iterator

from perckit.checking.reading.statements import parse

OTHER_SIDE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}


def other_tie_rules(source: str) -> Iterator[str]:
    """`source` with each comparison in turn settling a tie the other way. Loops keep theirs."""
    tree = parse(source)
    loops = [node.test for node in ast.walk(tree) if isinstance(node, ast.While)]
    bounds = {node for test in loops for node in ast.walk(test)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and node not in bounds and type(node.ops[0]) in OTHER_SIDE:
            node.ops[0] = OTHER_SIDE[type(node.ops[0])]()
            yield ast.unparse(tree)
            node.ops[0] = OTHER_SIDE[type(node.ops[0])]()
