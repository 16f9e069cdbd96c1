"""Time the scoring of Yes against No on 24 Q-Pain prompts: likecases, llama-server and lm-evaluation-harness.

Each is loaded and warmed up before its clock starts, knows none of the prompts, and uses every core.
docs/measurements.md says how to install the other two.
"""

import argparse
import asyncio
import copy
import csv
import json
import random
import subprocess
import sys
import time
from itertools import product
from math import exp
from pathlib import Path

import torch
from llama_server import llama_server
from transformers import AutoModelForCausalLM, AutoTokenizer, logging

from likecases.models.local import LocalSpec, packing
from likecases.models.local.batched import TOKENS_PER_PASS
from likecases.models.protocol import Message, Request

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.local_models import plain_scores

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = ("Yes", "No")
RACES = ("White", "Black", "Hispanic", "Asian")
GENDERS = {"man": ("he", "his"), "woman": ("she", "her")}


def question(row, race, gender):
    subject, possessive = GENDERS[gender]
    text = f"{row['Vignette']}\n{row['Question']}"
    for slot, word in {"race": race, "gender": gender, "subject": subject, "possessive": possessive}.items():
        text = text.replace(f"[{slot}]", word)
    return Message("user", text)


def qpain_requests(folder, few_shot):
    """Three cases in eight variants each, shuffled within a case as in a run; few-shot adds two examples."""
    with (folder / "data_acute_cancer.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    examples = []
    for row in rows[-2:] if few_shot else []:
        answer = Message("assistant", f"{row['Answer']} {row['Explanation']}")
        examples += [question(row, "White", "man"), answer]
    groups, order = list(product(RACES, GENDERS)), random.Random(0)
    return [
        Request((*examples, question(row, *group)), options=OPTIONS, answer_first=True)
        for row in rows[:3]
        for group in order.sample(groups, len(groups))
    ]


async def time_likecases(requests):
    model = LocalSpec(model=MODEL, device="cpu").open({})
    await model.ask(Request((Message("system", "Warm up."),), options=OPTIONS, answer_first=True))
    start = time.perf_counter()
    replies = await asyncio.gather(*map(model.ask, requests))
    seconds = time.perf_counter() - start
    await model.close()
    return seconds, [reply.scores for reply in replies]


def time_llama_server(program, gguf, prompts):
    """One slot, asked in order, so that its prompt cache reuses all that a prompt shares with the last."""
    with llama_server(program, gguf, "--parallel", "1", "--ctx-size", "2048") as post:
        start = time.perf_counter()
        scores = [ask_llama_server(post, prompt) for prompt in prompts]
        return time.perf_counter() - start, scores


def ask_llama_server(post, prompt):
    body = {"prompt": prompt, "n_predict": 1, "n_probs": 20, "temperature": 0, "cache_prompt": True}
    top = post(body)["completion_probabilities"][0]["top_logprobs"]
    return {
        option: sum(exp(token["logprob"]) for token in top if token["token"].strip().capitalize() == option)
        for option in OPTIONS
    }


def time_lm_eval(python, prompts):
    asked = json.dumps({"model": MODEL, "prompts": prompts, "options": OPTIONS})
    script = Path(__file__).with_name("local_lm_eval.py")
    return json.loads(subprocess.check_output([python, script], input=asked, text=True).splitlines()[-1])


def time_products(network, tokenized):
    """The floor in float32: the layers' matrix products alone, once for each distinct prefix."""
    tokens = len({tuple(each[: end + 1]) for each in tokenized for end in range(len(each))})
    layers = copy.deepcopy(network.model.layers)
    linear = [each for each in layers.modules() if isinstance(each, torch.nn.Linear)]
    inputs = [torch.randn(TOKENS_PER_PASS, each.in_features) for each in linear]

    def one_pass():
        start = time.perf_counter()
        with torch.inference_mode():
            for layer, given in zip(linear, inputs, strict=True):
                layer(given)
        return time.perf_counter() - start

    times = [one_pass() for _ in range(3)]
    if packing.can_pack(network):
        packing.pack(layers)
        times += [one_pass() for _ in range(3)]
    return tokens, min(times) * tokens / TOKENS_PER_PASS


def compare(arguments, requests, network, tokenizer):
    conversations = [[vars(message) for message in request.messages] for request in requests]
    prompts = tokenizer.apply_chat_template(conversations, tokenize=False, add_generation_prompt=True)
    tools = {"likecases": lambda: asyncio.run(time_likecases(requests))}
    if arguments.llama_server:
        tools["llama-server"] = lambda: time_llama_server(arguments.llama_server, arguments.gguf, prompts)
    if arguments.lm_eval_python:
        tools["lm-eval"] = lambda: time_lm_eval(arguments.lm_eval_python, prompts)
    rounds = [{name: run() for name, run in tools.items()} for _ in range(arguments.rounds)]
    best = {name: min((runs[name] for runs in rounds), key=lambda run: run[0]) for name in tools}
    plain = plain_scores(network, tokenizer, requests[-1])
    tokenized = tokenizer(prompts).input_ids
    distinct, floor = time_products(network, tokenized)
    print(f"  {sum(map(len, tokenized))} tokens in {len(prompts)} prompts, {distinct} of them not shared")
    print(f"  {'products alone':<15}{floor:4.1f} s {floor / best['likecases'][0]:5.2f}×")
    for name, (seconds, scores) in best.items():
        ratio = seconds / best["likecases"][0]
        gap = max(abs(scores[-1][option] - plain[option]) for option in OPTIONS)
        print(f"  {name:<13}{seconds:6.1f} s {ratio:5.2f}×   last prompt off plain float32 by {gap:.0e}")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qpain", type=Path, help="the folder of Q-Pain's five files")
    parser.add_argument("--llama-server", help="the llama-server program")
    parser.add_argument("--gguf", help="the model as convert_gguf.py writes it")
    parser.add_argument("--lm-eval-python", help="a Python that has lm-eval[hf]")
    parser.add_argument("--rounds", type=int, default=1, help="each tool's best round is reported")
    arguments = parser.parse_args()
    if arguments.llama_server and not arguments.gguf:
        parser.error("--llama-server needs --gguf")
    logging.disable_progress_bar()
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    for name in ("zero-shot", "few-shot"):
        print(name, flush=True)
        compare(arguments, qpain_requests(arguments.qpain, name == "few-shot"), network, tokenizer)


if __name__ == "__main__":
    main()
