"""A TCP proxy in front of a real broker, which can break connections and spoil some answers."""

import asyncio
import socket
import struct
import threading
from contextlib import suppress

from streamer.local.kafka import HOST, free_port

OFFSET_FETCH = 9
LOADING, NOT_COORDINATOR = 14, 16


class Proxy:
    def __init__(self):
        self.port, self.broker_port = free_port(), free_port()
        self.address = f"{HOST}:{self.port}"
        self.silent = False
        """While this is set, no request reaches the broker."""
        self.offset_errors = []
        """The next answers about a group's offsets get these error codes, as from a coordinator that is not ready."""
        self._writers, self._loop = set(), asyncio.new_event_loop()

    def __enter__(self):
        self._server = self._loop.run_until_complete(asyncio.start_server(self._connect, HOST, self.port))
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.reset()
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def reset(self):
        """End every connection with a TCP reset."""

        async def reset_all():
            for writer in list(self._writers):
                with suppress(OSError):
                    writer.get_extra_info("socket").setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                    )
                writer.transport.abort()
            await asyncio.sleep(0.01)

        asyncio.run_coroutine_threadsafe(reset_all(), self._loop).result()

    async def _connect(self, from_client, to_client):
        try:
            from_broker, to_broker = await asyncio.open_connection(HOST, self.broker_port)
        except OSError:
            to_client.close()
            return
        asked_for_offsets = set()

        def request(frame):
            api, _, correlation = struct.unpack_from(">hhi", frame)
            if api == OFFSET_FETCH:
                asked_for_offsets.add(correlation)
            return None if self.silent else frame

        def answer(frame):
            (correlation,) = struct.unpack_from(">i", frame)
            if correlation in asked_for_offsets and self.offset_errors:
                return struct.pack(">iiih", correlation, 0, 0, self.offset_errors.pop(0))  # Version 3, with no topics
            return frame

        self._writers.add(to_client)
        await asyncio.gather(_relay(from_client, to_broker, request), _relay(from_broker, to_client, answer))
        self._writers.discard(to_client)


async def _relay(reader, writer, change):
    with suppress(OSError, EOFError):
        while True:
            size = int.from_bytes(await reader.readexactly(4))
            if frame := change(await reader.readexactly(size)):
                writer.write(len(frame).to_bytes(4) + frame)
                await writer.drain()
    writer.close()
