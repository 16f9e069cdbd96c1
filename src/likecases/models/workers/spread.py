"""A model whose work is spread over a cluster."""

from collections import Counter, OrderedDict

from likecases.models.faults import TryAgain
from likecases.models.local.spec import LocalSpec
from likecases.models.paced import PacedModel, PacedSpec
from likecases.models.protocol import CallFailed, Model, Reply, Request
from likecases.models.spec import Memo, ModelSpec
from likecases.models.workers.cluster import Cluster
from likecases.models.workers.link import Link
from likecases.models.workers.pool import Pool

ATTEMPTS = 4
_CASES_REMEMBERED = 10_000


def open_on(cluster: Cluster, spec: ModelSpec, memo: Memo) -> Model:
    if isinstance(spec, LocalSpec):
        return SpreadModel(spec, Pool(spec, cluster))
    if isinstance(spec, PacedSpec) and spec.is_call_by_call:
        pool = Pool(spec, cluster)
        return PacedModel(spec, pool, pool.ready)
    # A batch, or a plug-in that keeps limits of its own, must have one keeper.
    return spec.open(memo)


class SpreadModel:
    """A local model with a copy on each worker. A case stays with the worker that has read its beginning."""

    def __init__(self, spec: LocalSpec, pool: Pool) -> None:
        self._spec = spec
        self._pool = pool
        self._homes: OrderedDict[str, Link] = OrderedDict()
        self._in_hand: Counter[tuple[str, Link]] = Counter()

    @property
    def concurrency(self) -> int:
        return self._spec.concurrency * max(1, len(self._pool.links))

    async def ask(self, request: Request) -> Reply:
        for _ in range(ATTEMPTS):
            await self._pool.ready()
            place = request.case, self._home(request.case)
            self._in_hand[place] += 1
            try:
                return await self._pool(request, place[1])
            except TryAgain as fault:
                cause = fault
            finally:
                self._in_hand -= Counter([place])
        raise CallFailed(f"{self._spec.model} gave no reply in {ATTEMPTS} attempts: {cause}.")

    async def close(self) -> None:
        await self._pool.close()

    def _home(self, case: str) -> Link:
        home = self._homes.pop(case, None)
        # A case that alone fills its worker moves on, or a study of one case would use one worker.
        if (
            home is None
            or home not in self._pool.links
            or self._in_hand[case, home] >= self._spec.concurrency
        ):
            home = self._pool.idlest()
        self._homes[case] = home
        if len(self._homes) > _CASES_REMEMBERED:
            self._homes.popitem(last=False)
        return home
