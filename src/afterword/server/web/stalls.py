"""Drop a client that stalls before its request is whole. uvicorn itself would wait for ever."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

STALL_SECONDS = 20.0


class DroppingProtocol(H11Protocol):
    _stall: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._stall:
            self._stall.cancel()

    def _watch(self) -> None:
        if self._stall:
            self._stall.cancel()
        if self.cycle is None or self.cycle.more_body or self.cycle.response_complete:
            self._stall = self.loop.call_later(STALL_SECONDS, self.transport.close)
