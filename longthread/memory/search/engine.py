"""Search and recall over one user's archive."""

from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import datetime

from longthread.embeddings import Embedder
from longthread.memory.archive import Archive
from longthread.memory.records import Hit
from longthread.memory.search.keywords import terms
from longthread.memory.search.packing import render
from longthread.settings import Settings
from longthread.storage.database import Database
from longthread.tokens import clip, count_tokens


class Search:
    def __init__(self, database: Database, embedder: Embedder, archive: Archive, settings: Settings) -> None:
        self._embedder, self._archive, self._settings = embedder, archive, settings

    def search(self, user_id: str, query: str, k: int = 10, now: datetime | None = None) -> list[Hit]:
        messages = list(self._archive.scan(user_id))
        if not messages:
            return []
        words = set(terms(query))
        near = self._embedder.embed([message.text for message in messages]) @ self._embedder.embed_query(
            query
        )
        hits = [
            Hit(**asdict(message), score=float(cosine) + 0.3 * len(words & set(terms(message.text))))
            for message, cosine in zip(messages, near, strict=True)
        ]
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def recall(
        self,
        user_id: str,
        query: str,
        *,
        thread_id: str,
        exclude: Collection[str],
        budget: int,
        now: datetime | None = None,
    ) -> list[Hit]:
        packed: list[Hit] = []
        for hit in self.search(user_id, query, 20 + len(exclude), now):
            if hit.score > 0.3 and not (hit.thread_id == thread_id and hit.id in exclude):
                longer = [*packed, replace(hit, text=clip(hit.text, 200))]
                if count_tokens(render(longer, self._settings.zone)) <= budget:
                    packed = longer
        return sorted(packed, key=lambda hit: (hit.time, hit.seq))

    def drop(self, user_id: str) -> None:
        """Evict the user's cached index."""
