"""How `augment` scales, and how much of its time is not the parser's.

python benches/augment_speed.py share    # the starter model, on real text
python benches/augment_speed.py scale    # a tiny model, on up to a million made-up sentences
"""

import os
import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from timing import print_header, print_row, run_command

EXAMPLES = Path(__file__).parent.parent / "examples"
TINY = ["spelling.size=16", "context.layers=0", "heads.arc_size=16", "heads.relation_size=8"]
VOCABULARY, LENGTHS = 50_000, range(3, 14)  # the paper's raw sentences have about 8 words


def measure_share() -> None:
    import treeling
    from treeling.augment import augment

    parser, inside = treeling.load(), 0.0
    predict = parser.predict

    def timed(*arguments, **options):
        nonlocal inside
        start = time.process_time()
        results = predict(*arguments, **options)
        inside += time.process_time() - start
        return results

    parser.predict = timed
    print_header("method", "processor seconds", "outside the parser")
    for method in ("self", "unsup", "anchored"):
        with tempfile.TemporaryDirectory() as folder:
            inside, start = 0.0, time.process_time()
            raw = Path(os.environ["TREELING_DATA"], "raw", "br.txt")
            augment(raw, parser, Path(folder, "out"), method=method, read=1500, sentences=0)
            total = time.process_time() - start
        print_row(method, f"{total:.1f}", f"{100 * (1 - inside / total):.1f}%")


def write_text(path: Path, sentences: int) -> None:
    generator = random.Random(0)
    words = ["".join(generator.choices("абвгдеиклмнопрсту", k=6)) for _ in range(VOCABULARY)]
    zipf = [*accumulate(1 / rank for rank in range(1, VOCABULARY + 1))]
    with path.open("w", encoding="utf-8") as file:
        for _ in range(sentences):
            print(
                *generator.choices(words, cum_weights=zipf, k=generator.choice(LENGTHS)), file=file
            )


def measure_scale(method: str) -> None:
    print_header("sentences", "seconds", "processor seconds", "peak GB")
    with tempfile.TemporaryDirectory() as folder:
        model, text, output = (Path(folder, name) for name in ("model", "text", "out"))
        settings = [part for setting in TINY for part in ("--set", setting)]
        run_command(
            "train", EXAMPLES / "train.conllu", "-o", model, "--recipe", "student", *settings
        )
        for sentences in (100_000, 1_000_000):
            write_text(text, sentences)
            seconds, processor, peak = run_command(
                "augment", text, "-m", model, "-o", output, "--method", method
            )
            print_row(f"{sentences:,}", f"{seconds:.0f}", f"{processor:.0f}", f"{peak:.2f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["scale", *method]:
            measure_scale(*method or ["anchored"])
        case _:
            measure_share()
