"""What counts as a user's correction. The engine and the review panel both go by this."""


def is_correction(value: object, predicted: object, ticked: bool) -> bool:
    """Ticked, or set otherwise than was predicted, which includes set where nothing was. None is not set."""
    return ticked or (value is not None and value != predicted)
