"""What a walk needs of a site."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

from ..person import Person


class Site(ABC):
    name: str

    @abstractmethod
    def serve(self) -> AbstractContextManager[object]:
        """Installs it on first use, and serves on loopback while the context lasts."""

    @abstractmethod
    def url(self, seed: int) -> str:
        """Where a walk begins."""

    @abstractmethod
    def reset(self) -> None:
        """Forgets all that was done."""

    @abstractmethod
    def effects(self) -> list[str]:
        """What was done since the reset, without what differs between two equal visits."""

    @abstractmethod
    def begin(self, person: Person) -> None:
        """What is recorded before the random actions."""

    @abstractmethod
    def finish(self, person: Person) -> None:
        """What is recorded after them."""
