"""The results of bench/race, as Markdown tables and as an SVG chart."""
import dataclasses
import html
import math
import statistics

import pictures


@dataclasses.dataclass
class Row:
    name: str
    ours: list[float] = dataclasses.field(default_factory=list)  # by round
    theirs: list[float] = dataclasses.field(default_factory=list)
    agreement: float | None = None

    def ratios(self) -> list[float]:
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]


def mean_of(name: str, rows: list[Row]) -> Row:
    def means(figures: list[list[float]]) -> list[float]:
        return [statistics.geometric_mean(turn) for turn in zip(*figures)]

    return Row(name, means([row.ours for row in rows]), means([row.theirs for row in rows]))


def table(title: str, unit: str, rows: list[Row]) -> str:
    """Without a unit, the figures are not divided."""
    def spread(figures: list[float]) -> str:
        return f"{statistics.median(figures):.2f} ({min(figures):.2f}–{max(figures):.2f})"

    def cells(row: Row) -> list[str]:
        if not unit:
            return [row.name, spread(row.ours), spread(row.theirs)]
        same = "" if row.agreement is None else f"{math.floor(1000 * row.agreement) / 10}%"
        mark = " differs" if row.agreement is not None and row.agreement < pictures.NEEDED_SHARE else ""
        return [row.name, *(f"{statistics.median(side):.2f}" for side in (row.ours, row.theirs)), spread(row.ratios()),
                same + mark]

    head = [f"tepui, {unit}", f"llvmpipe, {unit}", "Ratio", "Same pixels"] if unit else ["tepui", "llvmpipe"]
    lines = [[title, *head], *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def chart(rows: list[Row], caption: str) -> str:
    """A bar for each row's median ratio, on a logarithmic scale, and a whisker for its spread."""
    left, doubling, pitch, top = 290, 84, 22, 34
    every = [ratio for row in rows for ratio in row.ratios()]
    powers = range(min(math.floor(math.log2(min(every))), 0), max(math.ceil(math.log2(max(every))), 1) + 1)
    width, bottom = left + doubling * len(powers), top + pitch * len(rows)

    def x_of(ratio: float) -> float:
        return round(left + doubling * (math.log2(ratio) - powers[0]), 1)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'

    shapes = [f'<rect width="{width}" height="{bottom + 28}" fill="white"/>', text(width / 2, 20, "middle", caption)]
    for power in powers:
        shapes += [f'<path d="M{x_of(2 ** power)} {top}V{bottom}" stroke="{"#ddd" if power else "black"}"/>',
                   text(x_of(2 ** power), bottom + 18, "middle", f"{2 ** power:g}×")]
    for i, row in enumerate(rows):
        y, ratios = top + pitch * i + pitch // 2, row.ratios()
        median = statistics.median(ratios)
        shapes += [text(left - 8, y + 4, "end", row.name),
                   f'<path d="M{x_of(1)} {y}H{x_of(median)}" stroke="#3a8f7b" stroke-width="14"/>',
                   f'<path d="M{x_of(min(ratios))} {y}H{x_of(max(ratios))}" stroke="black"/>',
                   text(x_of(max(*ratios, 1)) + 6, y + 4, "start", f"{median:.1f}×")]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 28}" font-family="sans-serif" '
            'font-size="13">\n' + "\n".join(shapes) + "\n</svg>\n")
