"""List the shipped models and your own, with their scores."""

import argparse
import json

from cyclegan.evaluation.tables import direction_header, model_rows, text_table
from cyclegan.models.catalogue import shipped_models, user_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="each model's path and whole card, one per line")


def run(arguments: argparse.Namespace) -> int:
    models = [*shipped_models(), *user_models()]
    if arguments.json:
        for model in models:
            print(json.dumps({"name": model.name, "path": str(model.path), **model.card.as_json()}))
        return 0
    rows = [
        [model.name if model.home == "shipped" else str(model.path), *row]
        for model in models
        for row in model_rows(model.card)
    ]
    print(text_table([["Model", *direction_header()], *rows]))
    return 0
