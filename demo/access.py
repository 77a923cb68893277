"""Who may train and manage models. Handlers ask here, because hiding a tab does not close its endpoints."""

import ipaddress
from dataclasses import dataclass

from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import Model, user_models


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    is_trusted: bool

    def require(self) -> None:
        if not self.is_trusted:
            raise CycleganError(
                "Training and model management are off, because the app is served beyond this machine without --login."
            )

    def own_models(self) -> dict[str, Model]:
        """By the key that the page uses for them, so that no path ever comes from a browser."""
        return {f"{model.home}:{model.name}": model for model in user_models()} if self.is_trusted else {}

    def own_model(self, key: str) -> Model:
        self.require()
        if (model := self.own_models().get(key)) is None:
            raise CycleganError("That model no longer exists.")
        return model


def model_label(model: Model) -> str:
    return f"{model.name} ({' ↔ '.join(model.card.genres)}, {model.card.variant})"
