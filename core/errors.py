"""The error that a user can mend."""


class UserError(Exception):
    """Names its cause and what to do. Commands print it without a traceback."""
