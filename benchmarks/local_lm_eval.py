"""lm-evaluation-harness's turn in local_scoring.py, run by the Python that has it installed.

Reads the model's name and the prompts as JSON; prints the seconds taken and each prompt's scores.
"""

import json
import sys
from math import exp
from time import perf_counter

from lm_eval.models.huggingface import HFLM
from transformers import logging


def score(model, prompts, options):
    pairs = [(prompt, option) for prompt in prompts for option in options]
    # Its public method moves a prompt's last line break into the option, which would ask another question.
    encoded = [(pair, model.tok_encode(pair[0]), model.tok_encode(pair[1])) for pair in pairs]
    results = iter(model._loglikelihood_tokens(encoded, disable_tqdm=True))
    return [{option: exp(next(results)[0]) for option in options} for _ in prompts]


if __name__ == "__main__":
    logging.disable_progress_bar()
    asked = json.load(sys.stdin)
    # Batches of one need no padding, and both options are still read from one pass.
    model = HFLM(asked["model"], device="cpu", dtype="float32", batch_size=1)
    score(model, ["Warm up."], asked["options"])
    start = perf_counter()
    scores = score(model, asked["prompts"], asked["options"])
    print(json.dumps([perf_counter() - start, scores]))
