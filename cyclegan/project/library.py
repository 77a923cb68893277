"""The models and styles that a project may name. A path never comes from a project, a browser or a client."""

from dataclasses import dataclass

from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import Model, user_models
from cyclegan.models.style_names import AUTO, SUFFIX, style_files


@dataclass(frozen=True)
class Library:
    is_trusted: bool = True  # with the user's own models and styles

    def own_models(self) -> dict[str, Model]:
        """By the key that settings and the page use for them."""
        return {f"{model.home}:{model.name}": model for model in user_models()} if self.is_trusted else {}

    def own_model(self, key: str) -> Model:
        if (model := self.own_models().get(key)) is None:
            raise CycleganError("That model no longer exists.")
        return model

    def style_names(self) -> list[str]:
        own = style_files("own") if self.is_trusted else {}
        # `open_style` would take a name with that ending for a path.
        return [name for name in style_files("shipped") | own if name != AUTO and not name.endswith(SUFFIX)]

    def style_name(self, name: object) -> str:
        names = self.style_names()
        if not (isinstance(name, str) and name.casefold() in names):
            raise CycleganError(f"There is no style {str(name)[:60]}; the styles are {', '.join(names)}.")
        return name
