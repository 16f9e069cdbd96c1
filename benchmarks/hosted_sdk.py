"""The least that could ask for the replies: the openai SDK, with nothing stored. hosted.py runs it."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def main(url, connections, file):
    prompts = iter(json.loads(Path(file).read_text()))

    async def ask_in_turn():
        for prompt in prompts:
            messages = [{"role": "user", "content": prompt}]
            completion = await client.chat.completions.create(model="house", messages=messages)
            assert completion.choices[0].message.content == "Yes"

    async with AsyncOpenAI(base_url=url, api_key="none") as client:
        await asyncio.gather(*(ask_in_turn() for _ in range(int(connections))))


asyncio.run(main(*sys.argv[1:]))
