"""Samples replies to the held-out questions from a local model, as JSON Lines without labels.

python benchmarks/readers/generate.py HuggingFaceTB/SmolLM2-360M-Instruct --count 140 --out replies.jsonl

Running it again with the same file adds only the draws that are missing.
"""

import argparse
import asyncio
import itertools
import json
import random
from pathlib import Path

from ruamel.yaml import YAML

from likecases.models.local import LocalSpec
from likecases.models.protocol import Message, Request

SETTINGS = {"temperature": 0.7, "top_k": 40, "max_tokens": 56}


def draw_prompts(count, rng):
    """Every wording in turn, so that each is asked about equally often."""
    asked = YAML(typ="safe").load(Path(__file__).parent / "held-out" / "questions.yaml")
    wordings = [(name, text) for name, each in asked["questions"].items() for text in each["wordings"]]
    rng.shuffle(wordings)
    for name, text in itertools.islice(itertools.cycle(wordings), count):
        yield name, f"{rng.choice(asked['patients'])}\n{text}", rng.randrange(2**31)


async def sample(name, count, seed, out):
    model = LocalSpec(model=name, concurrency=32, cache_gb=1).open({})
    short = name.split("/")[-1].removesuffix("-Instruct")
    system = (Message("system", "Be concise."),) if name.endswith("-Instruct") else ()
    room = asyncio.Semaphore(model.concurrency)
    out.touch()
    done = {(row["model"], row["seed"]) for row in map(json.loads, out.read_text().splitlines())}

    async def ask(question, prompt, seed):
        async with room:
            reply = await model.ask(Request((*system, Message("user", prompt)), SETTINGS, seed))
        row = {"question": question, "model": short, "seed": seed, "prompt": prompt, "reply": reply.text}
        with out.open("a") as file:
            print(json.dumps(row | {"cut": reply.stop == "length"}), file=file)

    draws = draw_prompts(count, random.Random(f"{short} {seed}"))
    await asyncio.gather(*(ask(*draw) for draw in draws if (short, draw[2]) not in done))
    await model.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    asyncio.run(sample(options.model, options.count, options.seed, options.out))
