"""Puts answers in an order in which each is followed by the most similar of the rest."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

_BUCKETS = 1024
_WORD = re.compile(r"\w+")
_PICTURE = re.compile(r"base64,[\w+/=]*")


def chain(texts: Sequence[str]) -> list[int]:
    """Their places. Similarity is the cosine of their words' TF-IDF weights."""
    if not texts:
        return []
    has_word = np.zeros((len(texts), _BUCKETS), np.float32)
    for row, text in zip(has_word, texts):
        words = set(_WORD.findall(_PICTURE.sub("", text).casefold()))
        row[[zlib.crc32(word.encode()) % _BUCKETS for word in words]] = 1
    weights = has_word * np.log((1 + len(texts)) / (1 + has_word.sum(axis=0)))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9
    similarity = weights @ weights.T
    order = [int(similarity.sum(axis=1).argmax())]  # the most typical, to build a rubric on
    penalty = np.zeros(len(texts), np.float32)
    for _ in texts[1:]:
        penalty[order[-1]] = np.inf
        order.append(int((similarity[order[-1]] - penalty).argmax()))
    return order
