"""balancer ADDRESS MASTER...: pass port 6443 to each ready API server in turn, as a cluster's load balancer does."""

import asyncio
import contextlib
import itertools
import ssl
import sys

PORT = 6443
address, *masters = sys.argv[1:]
ready = dict.fromkeys(masters, False)
turns = itertools.count()
# The probe starts before the cluster has a CA, and sends nothing but its request.
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
tls.check_hostname = False
tls.verify_mode = ssl.CERT_NONE


async def is_ready(master: str) -> bool:
    reader, writer = await asyncio.open_connection(master, PORT, ssl=tls)
    with contextlib.closing(writer):
        writer.write(b"GET /readyz HTTP/1.0\r\n\r\n")
        return b" 200 " in await reader.readline()


async def watch(master: str) -> None:
    while True:
        try:
            ready[master] = await asyncio.wait_for(is_ready(master), 5)
        except (OSError, asyncio.TimeoutError):
            ready[master] = False
        await asyncio.sleep(1)


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def serve(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
    first = next(turns) % len(masters)
    with contextlib.closing(to_client):
        # One that is not ready comes last, and is better than none.
        for master in sorted(masters[first:] + masters[:first], key=lambda master: not ready[master]):
            try:
                from_master, to_master = await asyncio.wait_for(asyncio.open_connection(master, PORT), 2)
            except (OSError, asyncio.TimeoutError):
                continue
            await asyncio.gather(copy(from_client, to_master), copy(from_master, to_client))
            return


async def main() -> None:
    server = await asyncio.start_server(serve, address, PORT)
    await asyncio.gather(server.serve_forever(), *map(watch, masters))


asyncio.run(main())
