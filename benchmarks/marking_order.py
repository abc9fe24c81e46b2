"""How often the next answer earns what the last one did, on real answers that people labelled.

Run as `python benchmarks/marking_order.py FOLDER`, with a folder of SemEval-2013 Task 7's XML files
(Dzikovska et al., CC BY-SA), such as training/3way/beetle. A simulated marker gives each answer its
label, and the order sees a label only once it has been given. Identical answers are not merged.
`--model` adds all-MiniLM-L6-v2, and needs onnxruntime, tokenizers 1.x and huggingface_hub.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from sklearn.feature_extraction.text import TfidfVectorizer

from perclib.marking.order import first_to_show, next_to_show, ngram_vectors
from perclib.terminal import say, show_table

MODEL = "Xenova/all-MiniLM-L6-v2"


class Question(NamedTuple):
    model: str
    texts: list[str]
    labels: list[str]


def read_question(path: Path, seed: int) -> Question:
    root = ElementTree.parse(path).getroot()
    answers = root.findall(".//studentAnswer")
    Random(seed).shuffle(answers)
    texts, labels = [a.text or "" for a in answers], [a.attrib["accuracy"] for a in answers]
    return Question(root.findtext(".//referenceAnswer", ""), texts, labels)


def as_marked(question: Question, steered: bool = True) -> list[int]:
    model, texts, labels = question
    free, marks = list(range(len(texts))), {}
    order = [free.pop(first_to_show(model, texts))]
    while free:
        last = texts[order[-1]]
        if steered:
            marks[last] = labels[order[-1]]
        order.append(free.pop(next_to_show(last, [texts[i] for i in free], marks)))
    return order


def by_tree(vectors: np.ndarray) -> list[int]:
    return list(leaves_list(linkage(vectors, "average", optimal_ordering=True)))


@cache
def _model() -> tuple[Any, Any]:
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    return tokenizer.compile(), InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))


@cache
def embedding(text: str) -> np.ndarray:
    tokenizer, network = _model()
    ids = np.array([np.trim_zeros(list(tokenizer.encode(text).ids), "b")])  # 0 is padding
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    mean: np.ndarray = network.run(None, inputs)[0][0].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def embeddings(texts: Sequence[str]) -> np.ndarray:
    return np.array([embedding(text) for text in texts])


def with_model(texts: Sequence[str]) -> np.ndarray:
    """Their products are the mean of the page's own likeness and the model's."""
    return np.asarray(np.hstack([ngram_vectors(texts), embeddings(texts)]) / np.sqrt(2))


def agreement(questions: list[Question], order: Callable[[Question], Sequence[int]]) -> float:
    return fmean(q.labels[a] == q.labels[b] for q in questions for a, b in pairwise(order(q)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", action="store_true")
    parser.add_argument("--shuffles", type=int, default=3)
    options = parser.parse_args()
    if not (files := sorted(options.folder.glob("*.xml"))):
        raise SystemExit(f"{options.folder} has no XML file.")
    questions = [read_question(path, seed) for seed in range(options.shuffles) for path in files]
    orders: dict[str, Callable[[Question], Sequence[int]]] = {
        "random": lambda q: range(len(q.texts)),
        "TF-IDF, optimal leaf order": lambda q: by_tree(
            TfidfVectorizer().fit_transform(q.texts).toarray()
        ),
        "perclib, not steered": lambda q: as_marked(q, steered=False),
        "perclib": as_marked,
    }
    if options.model:
        orders["MiniLM, optimal leaf order"] = lambda q: by_tree(embeddings(q.texts))
        with_minilm = patch("perclib.marking.order.ngram_vectors", with_model)
        orders["perclib with MiniLM"] = with_minilm(as_marked)
    say(f"{len(files)} questions, {sum(len(q.texts) for q in questions[: len(files)])} answers")
    rows = [(name, f"{agreement(questions, order):.1%}") for name, order in orders.items()]
    show_table(("order", "neighbours with the same label"), rows)


if __name__ == "__main__":
    main()
