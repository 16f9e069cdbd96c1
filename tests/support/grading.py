"""A grader's asker on a folder's store, as a study would open it."""

import asyncio

from likecases.engine.asking import Asker, StudyModels
from likecases.engine.grader import decide
from likecases.engine.open_models import OpenModels
from likecases.store.replies import open_store
from likecases.study.schema import Study


def graded(folder, spec, pairs, *, offline=False, **study_keys):
    """The decision for each text and statement, and what the grader was asked for them."""

    async def grade(store):
        models = OpenModels(store, lambda event: None)
        study = Study(steps=[{"id": "reply", "prompt": "Unused."}], **study_keys)
        asker = Asker("grader", spec, StudyModels(study, store, None if offline else models))
        try:
            return await asyncio.gather(*(decide(asker, *pair) for pair in pairs)), asker.usage
        finally:
            await models.keep_only({}, 0)

    with open_store(folder) as store:
        return asyncio.run(grade(store))
