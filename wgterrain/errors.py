"""The two errors that callers can act on."""


class InputError(ValueError):
    """A file, array or setting cannot be used. The message names it, the cause and the remedy."""


class DeviceError(RuntimeError):
    """There is no usable adapter or display."""
