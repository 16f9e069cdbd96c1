"""Time 16 conversations of 4 turns with a float32 model: likecases beside llama-server.

The patients' turns are the first four of MedAsk's consultations (gpt4o_consults.jsonl). Each tool is loaded
and warmed up before its clock starts, and has all 16 conversations in hand at once. llama-server has a slot
for each, with its prompt cache, and is run with flash attention both off and on.
"""

import argparse
import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from llama_server import llama_server
from transformers import AutoTokenizer

from likecases.models.local import LocalSpec
from likecases.models.protocol import Message, Request

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERSATIONS, TURNS, MAX_TOKENS = 16, 4, 48
SYSTEM = Message("system", "You are a symptom checker. Ask the patient one question at a time, then advise.")


def patients(file):
    consults = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    said = [[turn["text"] for turn in each["turns"] if turn["role"] == "patient"] for each in consults]
    return [turns[:TURNS] for turns in said if len(turns) >= TURNS][:CONVERSATIONS]


async def time_conversations(scripts, ask):
    """The seconds that they took, and every reply's text and number of tokens."""

    async def converse(number, script):
        messages, replies = [SYSTEM], []
        for said in script:
            messages.append(Message("user", said))
            replies.append(await ask(number, tuple(messages)))
            messages.append(Message("assistant", replies[-1][0]))
        return replies

    start = time.perf_counter()
    conversations = await asyncio.gather(*(converse(*each) for each in enumerate(scripts)))
    return time.perf_counter() - start, [reply for replies in conversations for reply in replies]


async def time_likecases(scripts, temperature):
    model = LocalSpec(model=MODEL, device="cpu").open({})

    async def ask(number, messages):
        settings = {"temperature": temperature, "max_tokens": MAX_TOKENS}
        reply = await model.ask(Request(messages, settings, seed=number * 100 + len(messages)))
        return reply.text, reply.output_tokens

    try:
        await model.ask(Request((Message("user", "Warm up."),), {"max_tokens": 1}))
        return await time_conversations(scripts, ask)
    finally:
        await model.close()


async def time_llama_server(scripts, arguments, flash):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    flags = ["--parallel", str(len(scripts)), "--ctx-size", str(512 * len(scripts)), "--flash-attn", flash]
    sampling = {"temperature": arguments.temperature, "top_k": 0, "top_p": 1, "min_p": 0}
    if not arguments.temperature:
        sampling["top_k"] = 1
    with (
        llama_server(arguments.llama_server, arguments.gguf, *flags, *arguments.flag) as post,
        ThreadPoolExecutor(len(scripts)) as threads,
    ):

        async def ask(number, messages):
            turns = [{"role": message.role, "content": message.content} for message in messages]
            prompt = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
            body = {"prompt": prompt, "n_predict": MAX_TOKENS, "cache_prompt": True, "id_slot": number}
            reply = await asyncio.wrap_future(threads.submit(post, body | sampling | {"seed": number}))
            return reply["content"], reply["tokens_predicted"]

        return await time_conversations(scripts, ask)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("consults", type=Path, help="gpt4o_consults.jsonl")
    parser.add_argument("--llama-server", required=True, help="the llama-server program")
    parser.add_argument("--gguf", required=True, help="the model as convert_gguf.py writes it")
    parser.add_argument("--temperature", type=float, default=0, help="at 0, both write the same replies")
    parser.add_argument("--flag", action="append", default=[], help="one more for llama-server")
    arguments = parser.parse_args()
    scripts = patients(arguments.consults)
    runs = {"likecases": asyncio.run(time_likecases(scripts, arguments.temperature))}
    for flash in ("off", "on"):
        runs[f"llama-server, flash attention {flash}"] = asyncio.run(
            time_llama_server(scripts, arguments, flash)
        )
    rates = {
        name: sum(tokens for _, tokens in replies) / seconds for name, (seconds, replies) in runs.items()
    }
    for name, (seconds, replies) in runs.items():
        same = sum(own == ours for own, ours in zip(replies, runs["likecases"][1], strict=True))
        print(
            f"{name:<35}{seconds:6.1f} s {rates[name]:6.1f} tokens a second; likecases is "
            f"{rates['likecases'] / rates[name]:.2f}× as fast; {same} of {len(replies)} replies alike"
        )


if __name__ == "__main__":
    main()
