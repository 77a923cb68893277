"""A model's card in words, for the Models tab to draw. Cards come from other people too, so any part may lack."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from cyclegan.errors import CycleganError
from cyclegan.evaluation.tables import MEASURES, figure
from cyclegan.gan.architecture import PAPER
from cyclegan.models.card import Card
from cyclegan.models.catalogue import DEFAULT_VARIANT, Model
from cyclegan.models.exchange import fingerprint
from cyclegan.training.run import ACTIVE, Run

from . import jobs
from .tab_element import Json
from .train_monitor import changes_notes

VARIANT_WORDS = {
    "base": "Trains against one discriminator (a critic) for each genre.",
    "partial": "Also trains against discriminators that know both genres.",
    "full": "Also trains against discriminators that know both genres and a third.",
}
# What each measure means, and the range that we aim for.
MEANINGS: dict[str, tuple[str, float | None, float | None]] = {
    "heard_as_target": ("Results that its genre classifier takes for the new genre.", 0.8, None),
    "second_judge": (
        "The same, from a judge that goes by rhythm, chord size and register.",
        0.8,
        None,
    ),
    "chroma": ("How much of the harmony stays: 1 is the same pitch classes on every beat.", 0.92, None),
    "melody_kept": ("Notes of the tune that keep their pitch, place and most of their length.", 0.99, None),
    "stray_notes": ("Very short notes at new pitches, which can sound like slips.", None, 0.03),
    "note_ratio": ("Notes after over notes before: 1 is as many.", 0.7, 1.4),
    "distance_left": ("0 is like real music of the new genre; 1 is no nearer than before.", None, 0.3),
}
LARGEST_SHOWN, FEW_PHRASES = 99, 100


def model_key(model: Model) -> str:
    return f"{model.home}:{model.name}"


def model_entry(model: Model) -> Json:
    """Its line in the list. The card is fetched again whenever this changes."""
    card, step = model.card, model.card.training.get("step")
    is_paper = card.architecture.network == PAPER
    return {
        "key": model_key(model),
        "name": model.name,
        "home": model.home,
        "genres": card.genres,
        "variant": card.variant,
        "isPaper": is_paper,
        "isDefault": model.home == "shipped" and model.variant == DEFAULT_VARIANT,
        "isTraining": model.home == "run" and jobs.status(Run(model.path)).state in ACTIVE,
        "step": step if type(step) is int else None,
        "version": str(model.modified_ns),
    }


def card_view(model: Model, others: list[Model]) -> Json:
    card, entry = model.card, model_entry(model)
    return entry | {
        "does": _what_it_does(model),
        "remarks": [*_state_of(model, entry), *_twins(model, others)],
        "scores": _scores(card),
        "data": [_genre_data(name, facts) for name, facts in card.data.items() if isinstance(facts, dict)],
        "terms": _terms(model),
        "making": _making(model),
        "recipe": [[name, json.dumps(value, ensure_ascii=False).strip('"')] for name, value in card.recipe.items()],
    }


def _what_it_does(model: Model) -> list[str]:
    first, second = model.card.genres
    is_paper = model.card.architecture.network == PAPER
    network = (
        "It has the paper's own networks, which redraw the whole piano-roll."
        if is_paper
        else "It adds, drops and moves notes of the accompaniment, and keeps the tune and the drums."
    )
    chance = " The shipped variants' scores differ by no more than chance." * (model.home == "shipped" and not is_paper)
    words = VARIANT_WORDS[model.card.variant]
    variant = f"The {model.card.variant} variant {words[0].lower()}{words[1:]}{chance}"
    return [f"Restyles songs from {first} to {second}, and from {second} to {first}. {network}", variant]


def _state_of(model: Model, entry: Json) -> list[str]:
    if entry["step"] == 0:
        return ["Its generators have not been trained" + (" yet." if model.home == "run" else ".")]
    if entry["isTraining"]:
        return ["It is still training. This is its best state so far, and the card follows it."]
    with suppress(CycleganError):
        if model.home == "run" and not changes_notes(model):
            return ["It changed no note of the phrases that it was tried on; it needs more training."]
    return []


def _twins(model: Model, others: list[Model]) -> list[str]:
    """How an imported model stands to those that it may have been exported from."""
    remarks = []
    for other in others if model.home == "imported" else []:
        if other.home != "imported":
            whose = f"your run {other.name}" if other.home == "run" else f"the shipped {other.name}"
            with suppress(CycleganError):
                if fingerprint(other) == fingerprint(model):
                    remarks.append(f"It is an exact copy of {whose}.")
                elif model.card.data and (other.card.data, other.card.variant) == (model.card.data, model.card.variant):
                    remarks.append(f"It has the data and variant of {whose}, but not its present weights.")
    return remarks


def _scores(card: Card) -> Json | None:
    directions = [one for one in _list(card.scores.get("directions")) if isinstance(one, dict)]
    measured = [key for key in MEASURES if any(_is_number(one.get(key)) for one in directions)]
    if not measured:
        return None
    phrases = [one["phrases"] for one in directions if type(one.get("phrases")) is int]
    counted = f"{sum(phrases):,} four-bar phrases" if phrases else "phrases"
    method = str(card.scores.get("method"))
    if method.startswith("validation"):
        method = f"Measured on {counted} that it did not train on. They also picked its best state, which flatters it."
    elif "test" in method:
        method = f"Measured on {counted} of test songs that it never saw, without feel or band."
    else:
        method = f"Measured on {counted}; the card does not say which."
    if phrases and min(phrases) < FEW_PHRASES:
        method += " So few give only a rough idea."
    return {
        "method": f"{method} No listener took part.",
        "directions": [f"{one.get('source', '?')} → {one.get('target', '?')}" for one in directions],
        "rows": [_score_row(key, directions) for key in measured],
        "unmeasured": [label for key, (label, _) in MEASURES.items() if key not in measured],
    }


def _score_row(key: str, directions: list[dict[str, Any]]) -> Json:
    (label, style), (meaning, least, most) = MEASURES[key], MEANINGS.get(key, ("", None, None))
    bounds = [format(bound, ".0%" if style.endswith("%") else "g") for bound in (least, most) if bound is not None]
    aim = " to ".join(bounds) + (" or more" if most is None else " or less" if least is None else "")

    def cell(value: Any) -> Json:
        if not _is_number(value):
            return {"text": "not measured", "misses": False}
        misses = (least is not None and value < least) or (most is not None and value > most)
        return {"text": f"over {LARGEST_SHOWN}" if value > LARGEST_SHOWN else figure(value, style), "misses": misses}

    cells = [cell(one.get(key)) for one in directions]
    return {"label": label, "meaning": meaning, "aim": aim if bounds else "", "cells": cells}


def _genre_data(name: str, facts: Mapping[str, Any]) -> Json:
    songs, phrases = facts.get("songs"), facts.get("phrases")
    trained = phrases.get("train") if isinstance(phrases, dict) else None
    amounts = {"songs": songs, "phrases to train on": trained}
    return {
        "genre": name,
        "amount": ", ".join(f"{count:,} {unit}" for unit, count in amounts.items() if type(count) is int and count),
        "terms": [str(line) for line in _list(facts.get("terms"))],
    }


def _terms(model: Model) -> str:
    if any(isinstance(facts, dict) and _list(facts.get("terms")) for facts in model.card.data.values()):
        unlisted = "" if model.home == "shipped" else " Songs from outside the standard corpus have terms of their own."
        return (
            "Much of this music is in copyright, and some sources rule out commercial use: "
            f"read each one's terms before you publish what the model makes.{unlisted}"
        )
    if model.home == "run":
        return "It learned from your own songs, so their terms are the ones that count. An export holds no song."
    return "The card names no sources or terms; ask whoever trained it."


def _making(model: Model) -> list[list[str]]:
    training, recipe = model.card.training, model.card.recipe
    step, minutes = training.get("step"), training.get("minutes")
    facts = {
        "Name": model.name,
        "Networks": "The paper's" if model.card.architecture.network == PAPER else "Studio",
        "Kept at step": f"{step:,}" if type(step) is int else None,
        "Minutes until then": minutes if _is_number(minutes) else None,
        "Trained on": training.get("device"),
        "Started from": training.get("continues"),
        "Seed": recipe.get("seed"),
    }
    if model.home != "shipped":
        when = datetime.fromtimestamp(model.modified_ns / 1e9).strftime("%Y-%m-%d %H:%M")
        facts["Imported" if model.home == "imported" else "Saved"] = when
    with suppress(CycleganError):
        facts["Fingerprint"] = fingerprint(model)
    return [[label, str(value)] for label, value in facts.items() if value is not None]


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
