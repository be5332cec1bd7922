"""Draws ratios as bars, in SVG."""

import math
from collections.abc import Mapping

from contest import Figure

LEFT, WIDTH, TOP, ROW = 170, 480, 44, 28


def draw(title: str, ratios: Mapping[str, Figure]) -> str:
    scale = WIDTH / math.ceil(max(figure.high for figure in ratios.values()))
    bottom = TOP + ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" height="{bottom + 30}"'
        ' font-family="sans-serif" font-size="14" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="24" font-weight="bold">{title}</text>',
    ]
    for row, (name, figure) in enumerate(ratios.items()):
        y = TOP + ROW * row
        low, high = LEFT + scale * figure.low, LEFT + scale * figure.high
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{scale * figure.median:.1f}" height="20" fill="#d9822b"/>',
            f'<path d="M{low:.1f} {y + 10}H{high:.1f}" stroke="#222"/>',
            f'<text x="{high + 8:.1f}" y="{y + 15}">{figure.median:.1f}×</text>',
        ]
    parts += [
        f'<path d="M{LEFT + scale:.1f} {TOP - 6}V{bottom}" stroke="#222" stroke-dasharray="4"/>',
        f'<text x="{LEFT + scale:.1f}" y="{bottom + 18}" text-anchor="middle">EOS VM OC</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)
