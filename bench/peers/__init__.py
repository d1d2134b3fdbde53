"""The SQL engines that howdah is measured against. Each has a module here with a class called Engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.sql import Table


class Peer(ABC):
    """An engine with its default settings, apart from those that it needs to give the same answers."""

    version: str
    in_process = True  # otherwise this process's memory says nothing of the engine's

    @abstractmethod
    def register(self, table: Table) -> None:
        """Makes the files of table readable by its name, without loading them."""

    @abstractmethod
    def execute(self, sql: str) -> Iterable[Sequence[object]]:
        """Runs a statement to its end. Turning the rows into Python's values may be left to the iterator."""

    @abstractmethod
    def print_rows(self, sql: str, path: Path) -> None:
        """Writes the rows of a query as tab-separated text."""


def decimal_parameters(kind: str) -> tuple[int, int]:
    precision, scale = kind.removeprefix("DECIMAL(").removesuffix(")").split(",")
    return int(precision), int(scale)
