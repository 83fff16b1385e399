"""These are Tables 3 to 6 of Lee, Lee and Hwang (2024), under our recipes' names.

A row of several recipes is the best of them in each cell.
"""

TREEBANKS = {"ug": "ug_udt", "cu": "cu_proiel", "bxr": "bxr_bdt", "myv": "myv_jr", "am": "am_att"}

Row = tuple[str, ...]
MADX: Row = ("madx-va", "madx-tl")
UNIPELT: Row = ("unipelt-va", "unipelt-tl")

# By metric and shots, then by row; the languages are in the order of TREEBANKS.
SCORES: dict[tuple[str, str], dict[Row, tuple[float, ...]]] = {
    ("UPOS", "32"): {
        ("madx-va",): (72.15, 49.94, 63.04, 65.22, 65.09),
        ("madx-tl",): (71.65, 52.61, 63.11, 65.74, 68.07),
        UNIPELT: (76.84, 62.17, 70.55, 74.08, 78.24),
        ("unipeltfusion",): (77.32, 65.81, 69.84, 69.90, 80.45),
        ("unipeltfusion-plus",): (77.40, 67.91, 71.61, 73.70, 82.27),
        ("adapterfusion",): (78.58, 63.62, 71.09, 76.31, 80.17),
        ("scriptmix",): (79.85, 66.80, 73.63, 78.55, 82.45),
    },
    ("UPOS", "16"): {
        ("madx-va",): (68.33, 43.99, 56.51, 61.84, 60.86),
        ("madx-tl",): (68.04, 44.58, 58.05, 60.39, 65.25),
        UNIPELT: (71.08, 54.12, 63.78, 65.29, 73.27),
        ("unipeltfusion",): (70.44, 57.90, 61.78, 58.96, 74.43),
        ("unipeltfusion-plus",): (72.61, 58.49, 65.64, 63.89, 76.57),
        ("adapterfusion",): (74.89, 54.47, 65.31, 70.50, 73.90),
        ("scriptmix",): (75.79, 56.59, 67.36, 71.51, 77.15),
    },
    ("LAS", "32"): {
        ("madx-va",): (26.81, 19.70, 23.17, 27.63, 37.24),
        ("madx-tl",): (26.67, 21.16, 23.85, 26.17, 38.22),
        UNIPELT: (28.83, 20.97, 26.33, 32.90, 38.51),
        ("unipeltfusion",): (31.18, 23.70, 27.59, 28.11, 40.47),
        ("unipeltfusion-plus",): (31.48, 24.96, 28.06, 28.90, 40.73),
        ("adapterfusion",): (30.15, 23.01, 26.73, 31.84, 41.54),
        ("scriptmix",): (29.58, 24.21, 26.28, 32.27, 40.06),
    },
    ("LAS", "16"): {
        ("madx-va",): (22.71, 16.47, 16.83, 21.74, 28.54),
        ("madx-tl",): (21.54, 17.63, 17.86, 19.60, 30.45),
        UNIPELT: (23.18, 18.98, 20.29, 25.49, 30.34),
        ("unipeltfusion",): (23.79, 19.22, 20.45, 22.44, 30.41),
        ("unipeltfusion-plus",): (24.87, 19.39, 20.51, 24.29, 29.94),
        ("adapterfusion",): (23.18, 18.58, 19.91, 25.92, 30.93),
        ("scriptmix",): (24.46, 20.25, 20.14, 25.90, 32.21),
    },
    ("UPOS", "full"): {
        MADX: (89.65, 94.40, 89.01, 92.49, 92.60),
        ("adapterfusion",): (89.78, 94.65, 89.07, 93.04, 92.72),
        ("scriptmix",): (89.89, 94.81, 90.04, 93.20, 92.69),
    },
    ("LAS", "full"): {
        MADX: (66.63, 74.33, 49.78, 66.15, 67.59),
        ("adapterfusion",): (67.98, 76.94, 54.32, 70.07, 69.88),
        ("scriptmix",): (68.23, 78.59, 55.41, 70.83, 70.15),
    },
}

# UPOS and LAS, as means over the languages and over 16 and 32 shots.
ABLATION: dict[Row, tuple[float, float]] = {
    MADX: (61.83, 24.81),
    ("dual-script",): (64.88, 27.09),
    ("scriptmix",): (72.97, 27.54),
    UNIPELT: (68.94, 26.58),
    ("unipelt-dual-script",): (67.57, 25.05),
    ("unipeltfusion-plus",): (71.01, 27.31),
}

# Parameters trained with the task, in units of 2**20, and UPOS as in ABLATION.
PARAMETERS = {
    "unipeltfusion-plus": (28.49, 71.01),
    "adapterfusion": (21.11, 70.88),
    "scriptmix": (7.64, 72.97),
}

RECIPES = tuple(dict.fromkeys(name for row in (*SCORES["LAS", "32"], *ABLATION) for name in row))
FULL_DATA_RECIPES = tuple(name for row in SCORES["LAS", "full"] for name in row)
