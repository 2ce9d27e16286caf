"""Bars in SVG: a panel for each workload and each clock, all on one scale."""

from dataclasses import dataclass

from bench.measure import Cost, rate

TITLES = {"A": "A: means over 10 s", "B": "B: means over 60 s", "C": "C: filter and join"}
CLOCKS = ["Elements per CPU-second", "Elements per second by the wall clock"]
LABELS, PANEL, BAR, LINE, HEAD = 250, 210, 150, 22, 62  # in pixels


@dataclass
class Result:
    engine: str
    input: str
    workload: str
    count: int
    cost: Cost

    @property
    def speeds(self) -> tuple[float, float]:
        return self.count / self.cost.cpu, self.count / self.cost.wall


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{content}</text>'


def panels(results: list[Result], lines: list[tuple[str, str]], clock: int) -> list[str]:
    fastest = max(max(result.speeds) for result in results)
    shapes = [text(12, 24, CLOCKS[clock], 'font-size="15" font-weight="bold"')]
    for number, title in enumerate(TITLES.values()):
        x = LABELS + number * PANEL
        shapes += [text(x, HEAD - 12, title, 'font-weight="bold"'),
                   f'<path d="M{x} {HEAD - 4}v{len(lines) * LINE + 2}" stroke="#999"/>']
    for number, (engine, form) in enumerate(lines):
        shapes.append(text(12, HEAD + number * LINE + 12,
                           f'{engine} <tspan fill="#666">{form}</tspan>'))
    for result in results:
        x = LABELS + list(TITLES).index(result.workload) * PANEL
        y = HEAD + lines.index((result.engine, result.input)) * LINE
        width = BAR * result.speeds[clock] / fastest
        colour = "#1f6fb5" if result.engine == "wesp" else "#9aa3ab"
        shapes += [f'<rect x="{x}" y="{y}" width="{width:.1f}" height="15" fill="{colour}"/>',
                   text(x + width + 5, y + 12, rate(result.speeds[clock], 1))]
    return shapes


def draw(results: list[Result]) -> str:
    lines = list(dict.fromkeys((result.engine, result.input) for result in results))
    width, height = LABELS + len(TITLES) * PANEL, HEAD + len(lines) * LINE + 12
    shapes = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{2 * height}" '
              f'viewBox="0 0 {width} {2 * height}" font-family="sans-serif" font-size="12">',
              '<rect width="100%" height="100%" fill="white"/>']
    for clock in range(len(CLOCKS)):
        shapes += [f'<g transform="translate(0 {clock * height})">',
                   *panels(results, lines, clock), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])
