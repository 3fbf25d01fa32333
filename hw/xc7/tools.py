"""Finding nextpnr, its description of the chip, and Project X-Ray's database of the bits."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from .errors import ToolMissing

PART = "xc7z020clg400-1"
NEXTPNR = "nextpnr-himbaechel-xilinx"

_FROM_SOURCE = "in the source folder, run scripts/get-nextpnr.sh"


def program(name: str) -> Path | None:
    """A program on PATH, or in this Python environment even if that is not activated."""
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), _scripts()]))
    return Path(found) if found else None


def compiler() -> list[str]:
    """The host's C++ compiler: ``$CXX``, else ``c++``."""
    return shlex.split(os.environ.get("CXX") or "c++")


def nextpnr() -> Path:
    found = program(NEXTPNR)
    if found is None:
        raise ToolMissing(
            f"{NEXTPNR} is not on PATH: install Debian's package of that name, or, {_FROM_SOURCE}"
        )
    return found


def chipdb() -> Path:
    """``$XC7_CHIPDB``, else the file that was installed with nextpnr."""
    file = "nextpnr/himbaechel/xilinx/chipdb-xc7z020.bin"
    return _data("XC7_CHIPDB", file, "", f"{NEXTPNR}-chipdb")


def database() -> Path:
    """The database's zynq7 folder: ``$XC7_DATABASE``, else the one beside nextpnr or in /usr."""
    return _data(
        "XC7_DATABASE", "prjxray/database/zynq7", "xc7z020/tilegrid.json", "prjxray-database"
    )


def database_obstacle() -> str | None:
    """Why a bitstream cannot be read here, or None if it can."""
    try:
        database()
    except ToolMissing as error:
        return str(error)
    return None


def obstacle() -> str | None:
    """Why a design cannot be placed and routed here, or None if it can."""
    try:
        nextpnr()
        chipdb()
    except ToolMissing as error:
        return str(error)
    if shutil.which(compiler()[0]) is None:
        return f"there is no C++ compiler ({compiler()[0]}): install g++ or clang, or set CXX"
    return database_obstacle()


def _scripts() -> str:
    return sysconfig.get_path("scripts")


def _data(variable: str, below_share: str, holding: str, package: str) -> Path:
    if named := os.environ.get(variable):
        if not Path(named, holding).is_file():
            raise ToolMissing(f"{variable} is set, but there is no file {Path(named, holding)}")
        return Path(named).resolve()
    found = program(NEXTPNR)
    for prefix in [*([found.resolve().parents[1]] if found else []), Path("/usr")]:
        if (prefix / "share" / below_share / holding).is_file():
            return prefix / "share" / below_share
    raise ToolMissing(
        f"{below_share} is missing: install Debian's package {package}, or set {variable} to a "
        f"copy, or, {_FROM_SOURCE}"
    )
