"""The least that could ask for the replies: the openai SDK, with nothing stored. hosted.py runs it."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI, DefaultAioHttpClient


async def main(url, connections, file, transport="default"):
    prompts = iter(json.loads(Path(file).read_text()))

    async def ask_in_turn():
        for prompt in prompts:
            messages = [{"role": "user", "content": prompt}]
            completion = await client.chat.completions.create(model="house", messages=messages)
            assert completion.choices[0].message.content == "Yes"

    http_client = DefaultAioHttpClient() if transport == "aiohttp" else None
    async with AsyncOpenAI(base_url=url, api_key="none", http_client=http_client) as client:
        await asyncio.gather(*(ask_in_turn() for _ in range(int(connections))))


asyncio.run(main(*sys.argv[1:]))
