"""Scores as text tables. No torch, so that listing models is quick."""

from collections.abc import Mapping, Sequence
from typing import Any

from cyclegan.models.card import Card

MEASURES = {
    "heard_as_target": ("Heard as target", ".1%"),
    "second_judge": ("Second judge", ".1%"),
    "chroma": ("Chroma", ".3f"),
    "melody_kept": ("Melody kept", ".1%"),
    "stray_notes": ("Stray notes", ".1%"),
    "note_ratio": ("Note count", ".2f"),
    "distance_left": ("Distance left", ".2f"),
}


def figure(value: object, style: str) -> str:
    """Cards come from other people too, so anything that is not a number shows as a dash."""
    return format(value, style) if isinstance(value, int | float) else "-"


def model_rows(card: Card) -> list[list[str]]:
    """A row for each direction, scored or not."""
    scored = card.scores.get("directions")
    found = [one for one in scored if isinstance(one, dict)] if isinstance(scored, list) else []
    return [
        direction_row(one)
        for one in found or [{"source": card.genres[i], "target": card.genres[1 - i]} for i in (0, 1)]
    ]


def direction_row(direction: Mapping[str, Any]) -> list[str]:
    return [
        f"{direction.get('source')} → {direction.get('target')}",
        *(figure(direction.get(k), v[1]) for k, v in MEASURES.items()),
    ]


def direction_header() -> list[str]:
    return ["Direction", *(label for label, _ in MEASURES.values())]


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned, and valid Markdown. The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |" for row in lines
    )


def paper_table(columns: Mapping[str, Mapping[str, Any]]) -> str:
    """As the paper's Tables VII to IX: the share heard as the source genre at each stage, a model a column."""
    rows = [["", *columns]]
    for index, stages in enumerate((("A", "A → B", "A → B → A"), ("B", "B → A", "B → A → B"))):
        for stage, label in enumerate(stages):
            rows.append(
                [
                    label,
                    *(f"{scores['directions'][index]['heard_as_source'][stage]:.2%}" for scores in columns.values()),
                ]
            )
    rows.append(["S_tot", *(f"{scores['strength_total']:.1%}" for scores in columns.values())])
    for measure, (label, style) in MEASURES.items():
        cells = (
            " / ".join(figure(one.get(measure), style) for one in scores["directions"]) for scores in columns.values()
        )
        rows.append([f"{label}, A → B / B → A", *cells])
    return text_table(rows)
