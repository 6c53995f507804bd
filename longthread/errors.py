"""Every error Longthread raises on purpose. Each message names the cause and the remedy."""


class LongthreadError(RuntimeError):
    """The base of all errors below. The LangGraph server would hide the message of a plain Exception."""


class InputError(LongthreadError, ValueError):
    """A message, id or file cannot be accepted. Nothing was changed by it."""


class ConfigError(LongthreadError, ValueError):
    """A setting, model name or flow definition is wrong."""


class AccessError(LongthreadError, PermissionError):
    """The thread belongs to another user."""


class BusyError(LongthreadError, TimeoutError):
    """Another turn or an erasure held the thread for too long."""


class StorageError(LongthreadError):
    """The database cannot be opened, read or written."""


class ProviderError(LongthreadError):
    """A model could not be loaded or gave no usable reply."""

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


def missing_extra(feature: str, extra: str) -> ConfigError:
    from importlib.metadata import requires

    marked = (line.partition(";") for line in requires("longthread") or [])
    packages = " ".join(
        f'"{name.strip()}"' for name, _, marker in marked if marker.strip(" '\"").endswith(extra)
    )
    return ConfigError(
        f'{feature} needs the "{extra}" extra. In a checkout, run: pip install ".[{extra}]". '
        f"Elsewhere: pip install {packages}"
    )
