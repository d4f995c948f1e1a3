"""The standard library's `bz2`, on every core or on a GPU. Each reads what the other writes."""

import builtins
import io
import os
from typing import IO, Any

from . import _native
from ._places import streams

__all__ = ["compress", "decompress", "open"]

_PIECE = 1 << 22


class _Stream(io.RawIOBase):
    def __init__(self, file: IO[bytes], owns_file: bool) -> None:
        self._file, self._owns_file = file, owns_file

    def close(self) -> None:
        super().close()
        if self._owns_file:
            self._file.close()


class _Reader(_Stream):
    def __init__(self, file: IO[bytes], owns_file: bool) -> None:
        super().__init__(file, owns_file)
        self._decoder = _native.Bzip2Decoder(file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._decoder.read(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._decoder.read(_PIECE), b""))


class _Writer(_Stream):
    def __init__(self, encoder: _native.Bzip2Encoder, file: IO[bytes], owns_file: bool) -> None:
        super().__init__(file, owns_file)
        self._encoder = encoder

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if isinstance(data, bytes):
            self._file.write(self._encoder.write(data))
            return len(data)
        # The encoder runs without the GIL, so it gets copies of what another thread could change.
        view = memoryview(data).cast("B")
        for start in range(0, len(view), _PIECE):
            self._file.write(self._encoder.write(bytes(view[start : start + _PIECE])))
        return len(view)

    def close(self) -> None:
        if not self.closed:
            try:
                self._file.write(self._encoder.finish())
            finally:
                super().close()


def _encoder(compresslevel: int, device: str) -> _native.Bzip2Encoder:
    if not 1 <= compresslevel <= 9:
        raise ValueError(f"compresslevel is {compresslevel}, but must be from 1 to 9")
    if device != "cpu":
        streams.point_to_nvrtc()
    return _native.Bzip2Encoder(compresslevel, device)


def compress(data: Any, compresslevel: int = 9, *, device: str = "cpu") -> bytes:
    """One `.bz2` stream of `data`, the same on each `device`: `cpu`, `cuda`, `cuda:N` or `auto`.

    >>> upsweep.bz2.compress(b"to be or not to be")[:4]
    b'BZh9'
    """
    file = io.BytesIO()
    with _Writer(_encoder(compresslevel, device), file, False) as writer:
        writer.write(data)
    return file.getvalue()


def decompress(data: Any) -> bytes:
    """What the `.bz2` streams in `data` hold. Damage or an early end is an `OSError`.

    >>> upsweep.bz2.decompress(upsweep.bz2.compress(b"to be"))
    b'to be'
    """
    return _Reader(io.BytesIO(data), False).readall() if len(data) else b""


def open(
    filename: str | bytes | os.PathLike[str] | IO[bytes],
    mode: str = "rb",
    compresslevel: int = 9,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    *,
    device: str = "cpu",
) -> IO[Any]:
    """Opens a `.bz2` file by its name or over a binary file, as `bz2.open` does. It cannot seek.

    >>> file = io.BytesIO()
    >>> with upsweep.bz2.open(file, "wt") as text:
    ...     print("to be", file=text)
    >>> upsweep.bz2.open(io.BytesIO(file.getvalue()), "rt").readline()
    'to be\\n'
    """
    action, form = mode[:1], mode[1:]
    if action not in ("r", "w", "x", "a") or form not in ("", "b", "t"):
        raise ValueError(f"mode is {mode!r}, but must be r, w, x or a, and then perhaps b or t")
    if form != "t" and (encoding, errors, newline) != (None, None, None):
        raise ValueError("encoding, errors and newline are for text modes")
    # Nothing may be refused once the file has been emptied.
    encoder = None if action == "r" else _encoder(compresslevel, device)
    file: Any = filename
    owns_file = isinstance(file, str | bytes | os.PathLike)
    if owns_file:
        file = builtins.open(file, f"{action}b")  # noqa: PTH123, SIM115
    binary: Any = (
        io.BufferedReader(_Reader(file, owns_file), _PIECE)
        if encoder is None
        else io.BufferedWriter(_Writer(encoder, file, owns_file), _PIECE)
    )
    return (
        io.TextIOWrapper(binary, io.text_encoding(encoding), errors, newline)
        if form == "t"
        else binary
    )
