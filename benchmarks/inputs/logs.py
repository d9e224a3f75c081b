"""A shop's log in the Combined Log Format. A visit stays mostly within one department."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import text_buffers

PRODUCTS, DEPARTMENTS, LINES_PER_VISITOR = 50_000, 200, 20
_LINES_PER_BLOCK = 250_000
_BROWSERS = [
    f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{n}.0.0.0 Safari/537.36"
    for system in ("Windows NT 10.0; Win64; x64", "X11; Linux x86_64", "Linux; Android 10; K")
    for n in range(100, 130)
]
_AGENTS = [*_BROWSERS, *["Mozilla/5.0 (compatible; Examplebot/2.1)"] * 10]


def block(first: int, lines: int, rng: np.random.Generator) -> pa.Array:
    def pick(texts: list[str], shares: list[float]) -> pa.Array:
        return pa.array(texts).take(rng.choice(len(texts), lines, p=shares))

    def join(*parts: object) -> pa.Array:
        texts = [p if isinstance(p, str) else pa.array(p).cast(pa.string()) for p in parts]
        return pc.binary_join_element_wise(*texts, "")

    number = first + np.arange(lines)
    visitor = (number // LINES_PER_VISITOR + rng.integers(300, size=lines)) * 7_919 % 1_000_003
    at_home = rng.random(lines) < 0.8
    department = np.where(at_home, visitor % DEPARTMENTS, rng.integers(DEPARTMENTS, size=lines))
    rank = ((PRODUCTS / DEPARTMENTS) ** rng.random(lines)).astype(np.int64)
    product = rank * DEPARTMENTS + department
    page = join("/product.php?id=", product)
    targets = [
        page,
        join(page, "&utm_source=newsletter&gclid=", rng.integers(1 << 62, size=lines)),
        join("/department/", department, "/"),
        join("/images/", product, ".jpg"),
        pick(["/static/app.js?v=12", "/static/site.css"], [0.5, 0.5]),
    ]
    target = pc.choose(rng.choice(5, lines, p=[0.35, 0.05, 0.1, 0.35, 0.15]), *targets)
    seconds = pa.array(1_700_000_000 + np.arange(number[-1] // 25 + 1 - first // 25) + first // 25)
    times = pc.strftime(seconds.cast(pa.timestamp("s")), "%d/%b/%Y:%H:%M:%S +0000")
    return join(
        *("10.", visitor >> 16, ".", visitor >> 8 & 255, ".", visitor & 255, " - - ["),
        *(times.take(number // 25 - first // 25), '] "', pick(["GET ", "POST "], [0.98, 0.02])),
        *(target, ' HTTP/1.1" ', pick(["200 ", "304 ", "404 "], [0.85, 0.12, 0.03])),
        *(rng.integers(200, 90_000, lines), ' "https://shop.example/department/', department),
        *('/" "', pa.array(_AGENTS).take(visitor % 997 % len(_AGENTS)), '"\n'),
    )


def write_log(path: Path, lines: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    with open(path, "wb") as out:
        for first in range(0, lines, _LINES_PER_BLOCK):
            texts = block(first, min(_LINES_PER_BLOCK, lines - first), rng)
            out.write(text_buffers(texts.cast(pa.large_string()))[1])
