"""A two-step mrjob job: count the words, then pick the most frequent."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.step import MRStep


class TopWord(MRJob):  # type: ignore[misc]  # mrjob has no annotations
    def split_words(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        self.increment_counter("text", "lines")
        for word in line.split():
            yield word, 1

    def add_some(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)

    def add_all(self, word: str, counts: Iterator[int]) -> Iterator[tuple[None, tuple[int, str]]]:
        yield None, (sum(counts), word)

    def pick(self, _: None, counted: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        yield max(counted)

    def steps(self) -> list[MRStep]:
        count = MRStep(mapper=self.split_words, combiner=self.add_some, reducer=self.add_all)
        return [count, MRStep(reducer=self.pick)]


if __name__ == "__main__":
    TopWord.run()
