"""The ways in which a request to the API server goes wrong."""

from enum import StrEnum
from http import HTTPStatus

from exporter.errors import UserError


class Reason(StrEnum):
    """The `reason` label of `headroom_informer_errors_total`."""

    CONNECTION = "connection"
    TIMEOUT = "timeout"
    TLS = "tls"
    CREDENTIALS = "credentials"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    THROTTLED = "throttled"
    EXPIRED = "expired"
    ROLLBACK = "rollback"
    BEHIND = "behind"
    SERVER = "server"
    PROTOCOL = "protocol"


class ApiError(UserError):
    def __init__(self, reason: Reason, message: str, *, retry_after: float = 0, status: int = 0) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_after = retry_after
        self.status = status  # The HTTP status, if there was one.

    @property
    def is_refusal(self) -> bool:
        """What was asked for is forbidden or not served, so asking again soon is of no use."""
        return self.status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class WireError(ApiError):
    """The bytes are not what an API server sends."""

    def __init__(self, message: str) -> None:
        super().__init__(Reason.PROTOCOL, message)
