"""The same prompts as an inspect-ai task, with its log on and no display or scorer. hosted.py runs it."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

url, connections, file = sys.argv[1:]
samples = [Sample(input=prompt) for prompt in json.loads(Path(file).read_text())]
[log] = inspect_ai.eval(
    inspect_ai.Task(dataset=samples),
    model=get_model("openai/house", base_url=url, api_key="none", responses_api=False),
    max_connections=int(connections),
    display="none",
)
sys.exit(log.error.message if log.error else 0)
