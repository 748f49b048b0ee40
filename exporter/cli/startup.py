"""Process-wide settings that make start-up and the first list cheaper."""

import gc
import importlib
import os


def occupy_closed_streams() -> None:
    """A closed standard stream's number would go to the next socket, and log lines with it."""
    while (number := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(number)


def tune_memory() -> None:
    # Nearly all that is allocated lives long and holds no cycles. So young collections are kept small enough
    # not to stall the loop, and full ones, which visit every footprint, are made rare.
    gc.set_threshold(20_000, 2, 1000)
    # Freeing a block of this size makes glibc keep such blocks, and not fault in new pages for each batch.
    bytes(2**22)


def import_aiohttp() -> None:
    """On import aiohttp spends 50 ms parsing the system's CAs, for a TLS context that we never use."""
    usual = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    importlib.import_module("aiohttp")
    if usual is None:
        del os.environ["SSL_CERT_FILE"]
    else:
        os.environ["SSL_CERT_FILE"] = usual
