"""The error that a user can put right."""


class UserError(Exception):
    """Shown as one line with no traceback, so the message must name the cause and hold no secret."""
