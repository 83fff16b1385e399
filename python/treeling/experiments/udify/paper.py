"""These are the figures of Mao et al. (2024).

The paper is "Overcoming Early Saturation on Low-Resource Languages".
"""

FEW_SHOT = ("hy", "be", "hu", "kk", "lt", "mr", "ta")
ZERO_SHOT = ("br", "fo", "tl", "yo")
TREEBANKS = {
    "hy": "hy_armtdp",
    "be": "be_hse",
    "hu": "hu_szeged",
    "kk": "kk_ktb",
    "lt": "lt_hse",
    "mr": "mr_ufal",
    "ta": "ta_ttb",
    "br": "br_keb",
    "fo": "fo_oft",
    "tl": "tl_trg",
    "yo": "yo_ytb",
}
# Table 2: UAS of each language, then of the few-shot and the zero-shot test sets combined.
UAS: dict[str, tuple[float | None, ...]] = {
    "baseline": (86.1, 92.1, 89.8, 76.0, 79.4, 74.3, 80.8, 69.2, 72.0, 78.4, 39.4, 84.0, 67.1),
    "self": (85.9, 92.5, 89.6, 76.2, 79.2, 74.8, 81.2, 69.8, 72.5, 85.3, 38.8, 84.0, 67.6),
    "unsup": (86.3, 92.4, 90.0, 76.2, 79.5, 74.0, 80.5, 72.7, 71.9, 88.0, 39.6, 84.2, 68.7),
    "unsup+": (*[None] * 12, 69.3),
}
# Table 3: UAS and the rest on the zero-shot languages, then on the others.
SUMMARY: dict[str, tuple[float | None, ...]] = {
    "baseline": (67.1, 55.6, 77.5, 82.5),
    "self": (67.6, 56.3, 77.5, 82.4),
    "unsup": (68.7, 59.0, 77.5, 82.5),
    "unsup+": (69.3, None, None, None),
}
REST = ("UPOS", "UFeats", "Lemmas", "LAS")
