"""Who may train and manage models. Handlers ask here, because hiding a tab does not close its endpoints."""

import ipaddress
from dataclasses import dataclass

from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import Model
from cyclegan.project.library import Library


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access(Library):
    @property
    def most_upload_bytes(self) -> int:
        """Those who may train bring zips of songs."""
        return 1_000_000_000 if self.is_trusted else 200_000_000

    def require(self) -> None:
        if not self.is_trusted:
            raise CycleganError(
                "Training and model management are off, because the app is served beyond this machine without --login."
            )

    def own_model(self, key: str) -> Model:
        self.require()
        return super().own_model(key)


def model_label(model: Model) -> str:
    return f"{model.name} ({' ↔ '.join(model.card.genres)}, {model.card.variant})"
