"""The models that are open. They outlive a round, since loading one can take minutes."""

import asyncio

from likecases.engine.events import Downloading, Listener, ModelOpened
from likecases.models.blame import Accountable
from likecases.models.local.spec import CheckpointSpec, LocalSpec
from likecases.models.protocol import Model
from likecases.models.spec import ModelSpec
from likecases.models.workers.cluster import Cluster
from likecases.models.workers.setting import Workers
from likecases.models.workers.spread import open_on
from likecases.store.replies import Store


class OpenModels:
    def __init__(self, store: Store, listen: Listener) -> None:
        self._store = store
        self._listen = listen
        self._open: dict[str, tuple[ModelSpec, Model]] = {}
        self._workers: Workers = 0
        self._cluster: Cluster | None = None

    def get(self, name: str, spec: ModelSpec) -> Model:
        """The model of this name, opened now if it was not open."""
        if name not in self._open:
            self._listen(ModelOpened(name))
            self._open[name] = spec, Accountable(spec, lambda: self._opened(name, spec))
        return self._open[name][1]

    def _opened(self, name: str, spec: ModelSpec) -> Model:
        memo = self._store.memo
        if isinstance(spec, LocalSpec):
            spec = spec.on(self._store.first_date())
        if isinstance(spec, CheckpointSpec) and not self._cluster:
            soon = asyncio.get_running_loop().call_soon_threadsafe
            return spec.open(memo, lambda done, total: soon(self._listen, Downloading(name, done, total)))
        return open_on(self._cluster, spec, memo) if self._cluster else spec.open(memo)

    async def keep_only(self, specs: dict[str, ModelSpec], workers: Workers) -> None:
        """Close every model but these, and the cluster too unless it has these workers."""
        is_same_place = workers == self._workers
        try:
            for name, (spec, model) in list(self._open.items()):
                if specs.get(name) != spec or not is_same_place:
                    del self._open[name]
                    await model.close()
        finally:
            if not is_same_place:
                if self._cluster:
                    await self._cluster.close()
                self._workers, self._cluster = workers, Cluster(workers) if workers else None
