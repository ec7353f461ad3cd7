"""A data set as one compressed `.npz` file, written without ever holding it in memory."""

import contextlib
import io
import json
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from isal import isal_zlib  # zlib would take about as long as the games
from numpy.typing import NDArray

from spin_env.core.errors import cannot, need
from spin_env.experiments.datasets.episodes import Episodes
from spin_env.files.writing import replacing

_LAST_BLOCK = b"\x03\x00"  # the empty one that ends a deflate stream


class _Piece(NamedTuple):
    """Some rows of an array, as deflate blocks in the spool. Such pieces can be joined as they are."""

    start: int
    packed_size: int
    size: int
    crc: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class NpzWriter:
    """A zip file takes one array after another, so the rows wait in a spool, which no crash leaves behind."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        need(path.suffix.lower() == ".npz", f"a data set's file must end in .npz, and {path} does not")
        self._path, self._overwrite = path, overwrite
        self._pieces: list[list[_Piece]] = []
        with cannot(f"write {self._path}"):
            need(not path.is_dir(), f"{path} is a folder")
            need(overwrite or not path.exists(), f"{path} already exists; overwrite it, or choose another")
            path.parent.mkdir(parents=True, exist_ok=True)
            self._spool = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115

    def add(self, episodes: Episodes) -> None:
        with cannot(f"write {self._path}"):
            self._pieces.append([self._spooled(array) for array in episodes])

    def _spooled(self, array: NDArray[Any]) -> _Piece:
        content = np.ascontiguousarray(array).data
        packer = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS)
        packed = packer.compress(content) + packer.flush(isal_zlib.Z_FULL_FLUSH)
        start = self._spool.seek(0, io.SEEK_END)
        self._spool.write(packed)
        return _Piece(start, len(packed), array.nbytes, isal_zlib.crc32(content), array.shape, array.dtype)

    def finish(self, metadata: dict[str, Any]) -> str:
        path, whole = self._path, not metadata["interrupted"]
        if not whole:
            path = path.with_stem(f"{path.stem}-partial")
        while path.exists() and not (whole and self._overwrite):
            path = path.with_stem(f"{path.stem}-new")
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            with archive.open("metadata.npy", "w") as member:
                np.save(member, np.array(json.dumps(metadata)))
            for name, pieces in zip(Episodes._fields, zip(*self._pieces, strict=True), strict=True):
                self._join([self._header(pieces), *pieces], zipfile.ZipInfo(f"{name}.npy"), archive, file)
        return str(path)

    def _header(self, pieces: Sequence[_Piece]) -> _Piece:
        shape = sum(piece.shape[0] for piece in pieces), *pieces[0].shape[1:]
        fields, header = {"descr": pieces[0].dtype.str, "fortran_order": False, "shape": shape}, io.BytesIO()
        np.lib.format.write_array_header_1_0(header, fields)
        return self._spooled(np.frombuffer(header.getvalue(), np.uint8))

    def _join(
        self, pieces: Sequence[_Piece], info: zipfile.ZipInfo, archive: zipfile.ZipFile, file: BinaryIO
    ) -> None:
        """`zipfile` takes nothing that is packed already, so these go in as stored, and are relabelled."""
        crc = 0
        with archive.open(info, "w", force_zip64=True) as member:
            for piece in pieces:
                self._spool.seek(piece.start)
                member.write(self._spool.read(piece.packed_size))
                crc = isal_zlib.crc32_combine(crc, piece.crc, piece.size)
            member.write(_LAST_BLOCK)
        info.compress_type, info.CRC = zipfile.ZIP_DEFLATED, crc
        info.file_size = sum(piece.size for piece in pieces)
        file.seek(info.header_offset)
        file.write(info.FileHeader(zip64=True))
        file.seek(0, io.SEEK_END)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # a full disk has been reported already
            self._spool.close()
