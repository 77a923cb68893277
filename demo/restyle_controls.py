"""The controls that only the CycleGAN has."""

from typing import Any

import gradio as gr

from .access import Access, model_label
from .controls import control, option_value
from .widgets import Values, on

SHIPPED = "shipped"
ONLY = "restyle-only"  # The style sheet shows these with their engine, which takes no trip to the server.
# From the table of variants in docs/results.md.
VARIANT_LINES = (
    "**Base** is strongest from jazz to classic.\n"
    "**Partial** comes closest to real music.\n"
    "**Full** sways the judges most."
)
BAND_LABELS = {"original": "Song's own", "piano": "Solo piano"}


class RestyleControls:
    """They stand in three places on the page, so each group is laid out when the tab comes to it."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def lay_out_source(self) -> None:
        self.model = gr.Dropdown(
            [("Shipped models", SHIPPED)],
            label="Model",
            visible=False,
            filterable=False,
            elem_id="model",
            elem_classes=ONLY,
        )
        self.source = control("source", label="From", elem_id="source", elem_classes=ONLY)

    def lay_out_dials(self) -> None:
        self.strength = control(
            "strength", label="Strength", info="0 is untouched, 2 is bold.", elem_id="strength", elem_classes=ONLY
        )
        self.variant = control("variant", label="Variant", info=VARIANT_LINES, elem_id="variant", elem_classes=ONLY)

    def lay_out_rules(self) -> None:
        with gr.Accordion("Feel and band", elem_classes=ONLY):
            gr.Markdown("These are rules, not the model. No score or verdict includes them.", elem_classes="hint")
            self.feel = control("feel", label="Feel", info="Swings into jazz, straightens out of it.", elem_id="feel")
            ensembles = "The ensemble is a jazz trio, a string quartet or a pop band."
            self.band = control("band", BAND_LABELS, label="Band", info=ensembles, elem_id="band")

    @property
    def inputs(self) -> set[Any]:
        return {self.model, self.source, self.strength, self.variant, self.feel, self.band}

    def options(self, values: Values) -> dict[str, Any]:
        return {
            "source": option_value("source", values[self.source]),
            "model": None if values[self.model] == SHIPPED else self._access.own_model(values[self.model]),
            "variant": values[self.variant],
            "strength": values[self.strength],
            "feel": values[self.feel],
            "band": values[self.band],
        }

    def listen(self, page: gr.Blocks, tab: gr.Tab) -> None:
        known = gr.State([])
        on(
            [page.load, tab.select, gr.Timer(5, active=self._access.is_trusted).tick],
            self._list_models,
            [known, self.model],
            [known, self.model],
        )

    def _list_models(self, known: list[tuple[str, str]], chosen: str) -> Any:
        own = [(model_label(model), key) for key, model in self._access.own_models().items()]
        if own == known:
            return gr.skip()
        still_there = chosen in (key for _, key in own)
        return own, gr.Dropdown(
            [("Shipped models", SHIPPED), *own], value=chosen if still_there else SHIPPED, visible=bool(own)
        )
