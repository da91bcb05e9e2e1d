"""Programs that tests need: from this machine if it has them, else from a package registry.

REMQ_TEST_SERVERS=conda ignores the machine's own, to try what a fresh machine would get.
"""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock

_INSTALLER = Path(__file__).with_name("conda_install.py")
_DEBIAN_POSTGRES = Path("/usr/lib/postgresql")
_ROOTS_SHARED_CACHE = Path("/var/cache/remq-tests")
_WITH_SBIN = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
_INSTALL_SECONDS = 170
_CHROMA_VERSION = "1.5.9"
_CHROMA = (
    "import sys; sys.path.insert(0, sys.argv[1]); import chromadb_rust_bindings as chroma; "
    "chroma.cli(['chroma', *sys.argv[2:]])"
)


def redis_program() -> Path:
    """A `redis-server`. Its folder may hold other programs too."""
    found = shutil.which("redis-server") if _machines_own_will_do() else None
    return Path(found) if found else conda_programs("redis-server", "8") / "redis-server"


def postgres_programs() -> Path:
    """A folder with `initdb` and `postgres` of one version, which run without root."""
    if _machines_own_will_do():
        # A PATH often has only the clients, or links to a few of the programs.
        on_path = [(Path(folder) / "postgres").resolve().parent for folder in os.get_exec_path()]
        for folder in [*on_path, *sorted(_DEBIAN_POSTGRES.glob("*/bin"), reverse=True)]:
            complete = all(shutil.which(name, path=folder) for name in ("initdb", "postgres"))
            if complete and usable_without_root(folder):
                return folder
    return conda_programs("postgresql", "17")


def pgbouncer_command() -> list[str]:
    """conda-forge has no PgBouncer, so it is unpacked from Debian's or Ubuntu's package."""
    if _machines_own_will_do() and (found := shutil.which("pgbouncer", path=_WITH_SBIN)):
        return [found]
    folder = _installed("pgbouncer", partial(_from_apt, "pgbouncer"))
    libraries = {str(file.parent) for file in folder.glob("**/lib*.so.*")}
    return ["env", f"LD_LIBRARY_PATH={':'.join(libraries)}", str(folder / "usr/sbin/pgbouncer")]


def conda_programs(package: str, version: str) -> Path:
    """The `bin` folder of a conda-forge package, which is installed on first use."""
    return (
        _installed(f"{package}-{version}", partial(_from_conda, f"{package} {version}.*")) / "bin"
    )


def chroma_command() -> list[str]:
    """The `chroma` command, which is installed on first use.

    The server is one library in the `chromadb` wheel. It is kept apart from the project's
    environment, since the wheel's 30 or so dependencies would change what uvicorn runs on.
    """
    wheel = f"chromadb=={_CHROMA_VERSION}"
    folder = _installed(f"chromadb-{_CHROMA_VERSION}", partial(_from_wheel, wheel))
    return [sys.executable, "-I", "-c", _CHROMA, str(folder)]


def usable_without_root(folder: Path) -> bool:
    """Whether a child that root starts as another user can enter `folder`."""
    if os.geteuid() != 0:
        return True
    folder = folder.resolve()
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def _machines_own_will_do() -> bool:
    return os.environ.get("REMQ_TEST_SERVERS") != "conda"


def _cache() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "remq-tests"
    cache.mkdir(parents=True, exist_ok=True)
    if usable_without_root(cache):
        return cache
    # Root's home is closed to the user that PostgreSQL runs as, and a conda prefix can't move.
    _ROOTS_SHARED_CACHE.mkdir(parents=True, exist_ok=True)
    _ROOTS_SHARED_CACHE.chmod(0o755)
    return _ROOTS_SHARED_CACHE


def _installed(name: str, install: Callable[[Path], None]) -> Path:
    folder = _cache() / name
    finished = folder / ".installed"
    with FileLock(folder.parent / "install.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            finished.touch()
    return folder


def _from_wheel(spec: str, folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", folder, spec], check=True, timeout=_INSTALL_SECONDS)


def _from_apt(package: str, folder: Path) -> None:
    """Unpacks it and what it lacks. Installing would take root, and start a service."""
    if not shutil.which("apt-get"):
        raise RuntimeError(f"The tests need {package}: install it, and put it on PATH.")
    with tempfile.TemporaryDirectory() as work:
        for name in ("lists", "archives"):
            Path(work, name, "partial").mkdir(parents=True)
        places = [f"Dir::State::Lists={work}/lists", f"Dir::Cache::Archives={work}/archives"]
        options = [*places, f"Dir::Cache={work}", "Debug::NoLocking=1"]
        apt = ["apt-get", "--quiet=2", *(f"--option={option}" for option in options)]
        download = ["install", "--download-only", "--reinstall", "--no-install-recommends", package]
        run = partial(subprocess.run, timeout=_INSTALL_SECONDS, umask=0o022)
        run([*apt, "update"])  # another source's failure needn't matter
        run([*apt, *download], check=True)
        for archive in Path(work, "archives").glob("*.deb"):
            run(["dpkg-deb", "--extract", archive, folder], check=True)


def _from_conda(spec: str, prefix: Path) -> None:
    result = subprocess.run(
        [sys.executable, "-P", _INSTALLER, spec, prefix, prefix.parent],
        capture_output=True,
        text=True,
        timeout=_INSTALL_SECONDS,
        umask=0o022,
    )
    if result.returncode != 0:
        raise RuntimeError(
            f"The tests need {spec}, and installing it from conda-forge failed:\n{result.stderr}"
        )
