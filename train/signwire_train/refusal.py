"""The error for what a user can put right."""


class Refusal(Exception):
    """Its text names the cause, and is printed without a traceback."""
