"""Checking basic authentication against bcrypt hashes, off the event loop."""

import asyncio
import base64
import hmac
import secrets
from collections.abc import Mapping

import bcrypt
from aiohttp import web

_MAX_WAITING = 64
_MAX_REMEMBERED = 256
_BCRYPT_BYTES = 72  # bcrypt reads no further.


class Passwords:
    def __init__(self) -> None:
        self._salt = secrets.token_bytes(32)
        self._verdicts: dict[bytes, bool] = {}
        self._one_at_a_time = asyncio.Lock()  # So that guessing can take one core at most.
        self._waiting = 0

    async def check(self, users: Mapping[str, str], header: str) -> bool:
        scheme, _, encoded = header.partition(" ")
        try:
            name, _, password = base64.b64decode(encoded).partition(b":")
        except ValueError:
            return False
        if scheme.lower() != "basic":
            return False
        stored = users.get(name.decode(errors="replace"))
        # An unknown user costs as much as a known one, so that timing does not tell them apart.
        hashed = (stored or next(iter(users.values()))).encode()
        key = hmac.digest(self._salt, b"%b%b:%b" % (hashed, name, password), "sha256")
        verdict = self._verdicts.get(key)
        if verdict is None:
            verdict = await self._work_out(key, password[:_BCRYPT_BYTES], hashed)
        return verdict and stored is not None

    async def _work_out(self, key: bytes, password: bytes, hashed: bytes) -> bool:
        if self._waiting >= _MAX_WAITING:
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
        self._waiting += 1
        try:
            async with self._one_at_a_time:
                if key not in self._verdicts:
                    verdict = await asyncio.to_thread(bcrypt.checkpw, password, hashed)
                    if len(self._verdicts) >= _MAX_REMEMBERED:
                        # Wrong guesses must not push out a scraper's right password.
                        right = [known for known, good in self._verdicts.items() if good]
                        self._verdicts = dict.fromkeys(right[-_MAX_REMEMBERED // 2 :], True)
                    self._verdicts[key] = verdict
                return self._verdicts[key]
        finally:
            self._waiting -= 1
