"""The exceptions, and how the library's statuses become them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from . import _native


class Error(Exception):
    """What swell raises. `str()` gives the place, the message and the source line."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        text: str | None = None,
    ) -> None:
        # With all of them in `args`, the exception can cross between processes.
        super().__init__(message, file, line, column, text)
        self.message = message
        self.file = file
        self.line = line
        self.column = column
        self._text = text or message

    def __str__(self) -> str:
        return self._text


class CompileError(Error):
    """The IR or the target is wrong, or unsupported."""


class LoadError(Error):
    """The bytes are not a code object that can be loaded."""


class LaunchError(Error):
    """The launch does not suit the kernel."""


class KernelFault(Error):
    """The kernel did something wrong as it ran. The place is from its line table, if it has one."""


class InternalError(Error):
    """A fault in swell itself."""


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def raise_failure(
    status: int, message: bytes, file: bytes, line: int, column: int, text: bytes
) -> NoReturn:
    """Called by `_native`. Bad input is a plain Error, which `bad_input_as` narrows."""
    if status == _native.ERROR_USAGE:
        raise ValueError(decode(message))
    kind = {_native.ERROR_FAULT: KernelFault, _native.ERROR_INTERNAL: InternalError}.get(status)
    shown = decode(text).removeprefix("error: ").rstrip("\n")
    raise (kind or Error)(
        decode(message), decode(file) or None, line or None, column or None, shown
    )


@contextmanager
def bad_input_as(kind: type[Error]) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise (kind if type(error) is Error else type(error))(*error.args) from None
