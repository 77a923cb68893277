"""The Transfer tab: a song, the controls that steer it, and the player."""

from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from cyclegan import CycleganError, analyse, round_trip, transfer
from cyclegan.files import bundled, write_bytes
from cyclegan.gan.architecture import VARIANTS
from cyclegan.models.catalogue import GENRES
from cyclegan.options import REARRANGE, RESTYLE
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.render.synth import installed_soundfonts, open_synth

from .access import Access
from .arrange_controls import ArrangeControls
from .batch import announcement, is_several, transfer_all
from .controls import DETECT, control
from .edits import History
from .open_pages import OpenPage, OpenPages, Take
from .restyle_controls import ONLY, SHIPPED, RestyleControls
from .retakes import arranged_melody, carried_on, new_take
from .scratch import example_folder
from .widgets import Values, element, on, player_value, table

BUILT_IN = "built-in"
EXAMPLES = {
    "Pop": ("auld-lang-syne.mid", "jazz"),
    "Jazz": ("when-the-saints.mid", "classic"),
    "Classic": ("ode-to-joy.mid", "pop"),
}
ENGINES = [("Restyle", RESTYLE), ("Re-arrange", REARRANGE)]  # page.css says what each is.
TEMPO_LABELS = {0.5: "Half", 1: "As found", 2: "Double"}


def _genre_choices(genres: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(genre.capitalize() if genre in GENRES else genre, genre) for genre in genres]


class TransferTab:
    def __init__(self, page: gr.Blocks, tab: gr.Tab, open_pages: OpenPages, access: Access) -> None:
        self._open_pages, self._access = open_pages, access
        self.restyle = RestyleControls(access)
        self._soundfonts = {path.stem: path for path in installed_soundfonts()}
        with gr.Row(equal_height=False, elem_id="workbench"):
            with gr.Column(scale=0, min_width=330, elem_id="controls"):
                self._lay_out_controls()
            with gr.Column(min_width=330):
                self.player = element("roll-player", "player")
                with gr.Row(visible=False, elem_classes=ONLY) as self.comparisons:
                    self.compare = gr.Button("Compare base, partial and full", size="md")
                    self.go_round = gr.Button("Round trip: there and back", size="md")
                self.zip = gr.File(label="All songs, with a report", visible=False, interactive=False, elem_id="zip")
                self.report = gr.HTML(elem_id="batch-report", visible=False)
                self._lay_out_steering()
        self._listen(page, tab)

    def _lay_out_controls(self) -> None:
        self.files = gr.File(label="MIDI song, several, or a zip", file_count="multiple", height=100, elem_id="songs")
        with gr.Row(elem_id="examples"):
            gr.Markdown("Examples", elem_classes="hint")
            self.examples = [gr.Button(genre, size="sm", min_width=50) for genre in EXAMPLES]
        self.engine = gr.Radio(ENGINES, value=RESTYLE, label="Engine", container=False, elem_id="engine")
        self.restyle.lay_out_source()
        self.target = control("to", label="To", elem_id="target")
        self.restyle.lay_out_dials()
        self.arrange = ArrangeControls(self._access)
        self.go = gr.Button("Transfer", variant="primary", elem_id="transfer")

    def _lay_out_steering(self) -> None:
        with gr.Row(equal_height=False):
            with gr.Column(min_width=300):
                self.tracks = element("track-list", "tracks")
            with gr.Column(min_width=300):
                self.restyle.lay_out_rules()
                with gr.Accordion("Bars and grid", open=False):
                    with gr.Row():
                        self.first_bar = gr.Number(1, label="First bar", precision=0, min_width=90)
                        self.last_bar = gr.Number(None, label="Last bar", precision=0, min_width=90)
                        self.shift = control(
                            "downbeat_shift", typed=True, label="Shift downbeat (beats)", min_width=160
                        )
                    self.tempo = control("tempo_factor", TEMPO_LABELS, label="Grid tempo", elem_id="tempo")
                with gr.Accordion("Sound", open=False):
                    self.soundfont = gr.Radio(
                        [("Built in", BUILT_IN), *self._soundfonts], value=BUILT_IN, label="SoundFont"
                    )
                    self.own_soundfont = gr.File(label="Or your own (.sf2, .sf3)", height=110, elem_id="soundfont")
                self.go_again = gr.Button("Transfer with these settings", size="md", elem_id="transfer-again")

    def _listen(self, page: gr.Blocks, tab: gr.Tab) -> None:
        grid = {self.files, self.shift, self.tempo, self.soundfont, self.own_soundfont}
        steering = {self.engine, self.target, self.tracks, self.first_bar, self.last_bar}
        controls = grid | steering | self.restyle.inputs | self.arrange.inputs
        results = [self.player, self.comparisons, self.zip, self.report]
        on(
            self.files.change,
            self._open,
            grid,
            [*results, self.tracks, self.first_bar, self.last_bar, self.shift, self.tempo],
        )
        on([self.shift.input, self.tempo.input], self._show_grid, grid, self.player, trigger_mode="always_last")
        on([self.go.click, self.go_again.click], self._transfer, controls, results, trigger_mode="always_last")
        on(self.compare.click, self._compare, controls, self.player)
        on(self.go_round.click, self._round_trip, controls, self.player)
        model, source = self.restyle.model, self.restyle.source
        for button, example in zip(self.examples, EXAMPLES.values(), strict=True):
            on(button.click, partial(self._example, *example), [self.engine, model], [self.files, source, self.target])
        on(model.change, self._choose_model, model, [source, self.restyle.variant, self.compare])
        offered = gr.State(GENRES)
        on(
            [model.change, self.engine.change],
            self._offer_targets,
            [self.engine, model, offered],
            [offered, self.target],
            trigger_mode="always_last",
        )
        self.restyle.listen(page, tab)
        self.arrange.listen(page, tab, self.target)

    def _example(self, name: str, target: str, engine: str, model: str) -> tuple[Any, ...]:
        write_bytes(copy := example_folder() / name, (bundled("assets") / "examples" / name).read_bytes())
        return [str(copy)], *((DETECT, target) if model == SHIPPED or engine == REARRANGE else (gr.skip(), gr.skip()))

    def _files(self, values: Values) -> list[Path]:
        return [Path(file) for file in values[self.files] or []]

    def _open(self, values: Values, request: gr.Request) -> Values:
        """Shows a new song on its own, with the controls that belonged to the last one reset."""
        reset: Values = {
            self.first_bar: 1,
            self.last_bar: None,
            self.shift: 0,
            self.tempo: 1,
            self.tracks: None,
            self.player: None,
        }
        reset |= {
            self.comparisons: gr.Row(visible=False),
            self.zip: gr.File(visible=False),
            self.report: gr.HTML(visible=False),
        }
        if not (files := self._files(values)) or is_several(files):
            return reset | {self.player: announcement(files) if files else None}
        try:
            open_page = self._open_pages.of(request.session_hash)
            open_page.history = History()
            player = self._show_grid(values | reset, request)
        except CycleganError as error:
            return reset | {self.player: {"error": str(error)}}
        listing: dict[str, Any] = {
            "tracks": open_page.takes[-1].analysis.tracks,
            "melody": "auto",
            "actions": {},
            "colours": TRACK_COLOURS,
        }
        return reset | {self.player: player, self.tracks: listing}

    def _show_grid(self, values: Values, request: gr.Request) -> Any:
        if not (files := self._files(values)) or is_several(files):
            return gr.skip()
        open_page = self._open_pages.of(request.session_hash)
        song = open_page.song(files[0])
        open_page.add(Take(analyse(song, **self._grid_options(values)), None, self._soundfont(values), "Original"))
        return player_value(open_page)

    def _transfer(self, values: Values, request: gr.Request) -> Values:
        open_page, files = self._open_pages.of(request.session_hash), self._files(values)
        if not is_several(files):
            open_page.add(carried_on(self._take(open_page, values), open_page.shown))
            return {self.player: player_value(open_page, focus=True), self.comparisons: gr.Row(visible=True)}
        options = self._options(values)
        archive, rows, first = transfer_all(files, partial(transfer, **options))
        if first:
            open_page.add(new_take(first, options, self._soundfont(values)))
        return {
            self.player: player_value(open_page) if first else {"error": "None of the files could be transferred."},
            self.zip: gr.File(str(archive), visible=True),
            self.report: gr.HTML(table(["File", "Result"], rows), visible=True),
        }

    def _compare(self, values: Values, request: gr.Request) -> dict[str, Any]:
        open_page = self._open_pages.of(request.session_hash)
        for variant in VARIANTS:
            open_page.add(self._take(open_page, values | {self.engine: RESTYLE, self.restyle.variant: variant}))
        return player_value(open_page, focus=True)

    def _round_trip(self, values: Values, request: gr.Request) -> dict[str, Any]:
        open_page = self._open_pages.of(request.session_hash)
        open_page.add(self._take(open_page, values | {self.engine: RESTYLE}, and_back=True))
        return player_value(open_page, focus=True)

    def _take(self, open_page: OpenPage, values: Values, and_back: bool = False) -> Take:
        if not values[self.files]:
            raise CycleganError("Drop in a MIDI file first, or pick an example.")
        found = analyse(open_page.song(Path(values[self.files][0])), **self._grid_options(values))
        result = transfer(open_page.history.now.applied(found), **(options := self._options(values)))
        return new_take(round_trip(result) if and_back else result, options, self._soundfont(values))

    def _grid_options(self, values: Values) -> dict[str, Any]:
        return {"downbeat_shift": values[self.shift] or 0, "tempo_factor": values[self.tempo]}

    def _options(self, values: Values) -> dict[str, Any]:
        tracks, first, last = values[self.tracks] or {}, values[self.first_bar], values[self.last_bar]
        shared: dict[str, Any] = self._grid_options(values) | {
            "to": values[self.target],
            "tracks": tracks.get("actions"),
            "melody": tracks.get("melody", "auto"),
            "bars": (first or 1, last or None) if (first or 1) != 1 or last else None,
        }
        if values[self.engine] == RESTYLE:
            return shared | self.restyle.options(values)
        return shared | self.arrange.options(values, shared["to"]) | {"melody": arranged_melody(shared["melody"])}

    def _soundfont(self, values: Values) -> Path | None:
        if not values[self.own_soundfont]:
            return self._soundfonts.get(values[self.soundfont])
        open_synth(
            path := Path(values[self.own_soundfont]), 16
        ).close()  # A bad one is refused now, not at the first note.
        return path

    def _choose_model(self, key: str) -> tuple[Any, ...]:
        shipped = key == SHIPPED
        return gr.Radio(value=DETECT, visible=shipped), gr.Radio(visible=shipped), gr.Button(visible=shipped)

    def _offer_targets(self, engine: str, key: str, offered: tuple[str, ...]) -> Any:
        """A model of the user's own has its own genres, and the arranger has the shipped ones."""
        shipped = key == SHIPPED or engine == REARRANGE
        genres = GENRES if shipped else tuple(self._access.own_model(key).card.genres)
        if genres == offered:
            return gr.skip()
        return genres, gr.Radio(_genre_choices(genres), value=genres[0 if shipped else 1])
