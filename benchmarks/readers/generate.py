"""Samples replies to questions.yaml from a local model, as JSON Lines without labels.

python benchmarks/readers/generate.py HuggingFaceTB/SmolLM2-360M-Instruct --count 48 --seed 1
"""

import argparse
import itertools
import json
import random
from pathlib import Path

import torch
from ruamel.yaml import YAML
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

MAX_TOKENS = 56


def draw_prompts(count, seed):
    asked = YAML(typ="safe").load(Path(__file__).with_name("questions.yaml"))
    rng = random.Random(seed)
    wordings = [(name, text) for name, each in asked["questions"].items() for text in each["wordings"]]
    rng.shuffle(wordings)
    chosen = itertools.islice(itertools.cycle(wordings), count)
    return [(name, f"{rng.choice(asked['patients'])}\n{text}") for name, text in chosen]


def sample(name, prompts):
    tokenizer = AutoTokenizer.from_pretrained(name)
    is_chat = tokenizer.chat_template is not None
    kind = AutoModelForCausalLM if is_chat else AutoModelForSeq2SeqLM
    model = kind.from_pretrained(name, dtype=torch.float32)
    if is_chat:
        tokenizer.padding_side = "left"
        system = {"role": "system", "content": "Be concise."}
        chats = [[system, {"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    batch = tokenizer(prompts, return_tensors="pt", padding=True)
    output = model.generate(**batch, do_sample=True, temperature=0.7, top_k=40, max_new_tokens=MAX_TOKENS)
    for row in output[:, batch["input_ids"].shape[1] if is_chat else 1 :]:
        yield tokenizer.decode(row, skip_special_tokens=True), tokenizer.eos_token_id not in row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    questions, prompts = zip(*draw_prompts(options.count, options.seed), strict=True)
    model = options.model.split("/")[-1].removesuffix("-Instruct")
    for question, (reply, cut) in zip(questions, sample(options.model, list(prompts)), strict=True):
        print(json.dumps({"question": question, "model": model, "reply": reply, "cut": cut}))
