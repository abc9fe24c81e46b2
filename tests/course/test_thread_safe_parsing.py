import ast
import gc
import time
from concurrent.futures import ThreadPoolExecutor

import perclib.course  # noqa: F401


def parse_at_depth(depth):
    return parse_at_depth(depth - 1) if depth else ast.parse("x = [f(1)]\n" * 40)


def test_threads_parse_at_once_while_finalizers_switch_between_them():
    def switch(*_):
        time.sleep(0.0001)

    before = gc.get_threshold()
    gc.callbacks.append(switch)
    gc.set_threshold(20, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as threads:
            trees = list(threads.map(parse_at_depth, range(16)))
    finally:
        gc.set_threshold(*before)
        gc.callbacks.remove(switch)
    assert [len(tree.body) for tree in trees] == [40] * 16
    assert gc.isenabled()
