"""The one exception that reaches users."""


class FloorgraphError(Exception):
    """Says what is wrong and what to do. Shown as it is, without a traceback."""
