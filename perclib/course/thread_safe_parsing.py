"""Lets several threads call `ast.parse` at once on Python 3.11.

Its early releases count a tree's depth in one variable for all threads (CPython's gh-106905). If
the garbage collector runs a finalizer in mid-parse, another parse can begin, and the first ends in
"SystemError: AST constructor recursion depth mismatch". The other parse may be any library's, even
`traceback`'s, so it is not enough to guard our own calls.
"""

import ast
import gc
import sys
from functools import wraps
from threading import RLock
from typing import Any


def make_parsing_thread_safe() -> None:
    if sys.version_info >= (3, 12):
        return
    parse, turn = ast.parse, RLock()

    @wraps(parse)
    def uninterrupted(*arguments: Any, **named: Any) -> Any:
        with turn:
            was_collecting = gc.isenabled()
            try:
                gc.disable()
                return parse(*arguments, **named)
            finally:
                if was_collecting:
                    gc.enable()

    ast.parse = uninterrupted
