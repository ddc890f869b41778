#!/usr/bin/python3 -B
"""Draws the run-time speed-ups in a file from `bench.py --json` as an SVG bar chart, on standard output."""

import json
import math
import sys
from html import escape
from pathlib import Path

LABEL_WIDTH, PLOT_WIDTH, ROW_HEIGHT, MARGIN = 170, 520, 18, 34
COLOURS = {"image": "#2b6cb0", "compute": "#dd6b20"}


def chart(speedups: dict[str, float]) -> str:
    rows = [(name, ratio) for name, ratio in speedups.items() if name.split("_")[0] in COLOURS]
    rows.sort(key=lambda row: (not row[0].startswith("image"), -row[1]))
    low = min(-1, math.floor(math.log2(min(ratio for _, ratio in rows))))
    high = math.ceil(math.log2(max(ratio for _, ratio in rows)))
    bottom = MARGIN + ROW_HEIGHT * len(rows)

    def position(ratio: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [text(LABEL_WIDTH, 20, "start", "Speed-up over the faster peer (logarithmic scale)")]
    for power in range(low, high + 1):
        x = position(2.0**power)
        parts.append(f'<path d="M{x:.0f} {MARGIN}V{bottom}" stroke="{"#ddd" if power else "#333"}"/>')
        parts.append(text(x, bottom + 16, "middle", f"{2.0**power:g}x"))
    for index, (name, ratio) in enumerate(rows):
        y = MARGIN + ROW_HEIGHT * index
        left, right = sorted((position(1), position(ratio)))
        colour = COLOURS[name.split("_")[0]]
        parts.append(f'<rect x="{left:.0f}" y="{y + 3}" width="{right - left:.0f}" height="12" fill="{colour}"/>')
        parts += [text(LABEL_WIDTH - 8, y + 13, "end", name), text(right + 5, y + 13, "start", f"{ratio:.2f}")]
    size = f'width="{LABEL_WIDTH + PLOT_WIDTH + 50}" height="{bottom + MARGIN}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: chart.py RESULTS.json > CHART.svg")
    print(chart(json.loads(Path(sys.argv[1]).read_text())["speedups"]))
