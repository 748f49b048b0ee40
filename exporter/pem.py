"""Loading a private key that is held in memory, without writing it to disk."""

import os
import ssl
from contextlib import ExitStack


def load_key_pair(context: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    """OpenSSL takes only paths, so it is given pipes. Raises OSError, which SSLError is."""
    with ExitStack() as stack:
        paths = []
        for content in (certificate, key):
            reader, writer = os.pipe()
            stack.callback(os.close, reader)
            try:
                os.set_blocking(writer, False)
                if os.write(writer, content) < len(content):
                    raise ssl.SSLError("the certificate or key is too large")
            finally:
                os.close(writer)
            paths.append(f"/dev/fd/{reader}")
        # With a password given, an encrypted key fails here and does not prompt on the terminal.
        context.load_cert_chain(paths[0], paths[1], password="")


def trust(context: ssl.SSLContext, authorities: bytes) -> None:
    """Trust these PEM certificates. Comments between them may hold anything. Raises OSError or ValueError."""
    context.load_verify_locations(cadata=authorities.decode("ascii", errors="ignore"))
    # Python 3.13 turned this on. It rejects older CAs; chains and names are checked without it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
